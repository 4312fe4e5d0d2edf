"""Every platform, and the order in which they are tried for each kind of query."""

from deepcite.search.platforms import (
    aliyun,
    arxiv,
    baidu,
    brave,
    europepmc,
    openalex,
    opentripmap,
    scholar,
    searxng,
    serpapi,
    tavily,
    tripadvisor,
    wikipedia,
    worldbank,
)

_MODULES = (openalex, arxiv, europepmc, scholar, wikipedia, worldbank, opentripmap)
_WEB_MODULES = (tavily, serpapi, brave, searxng, baidu, aliyun)
PLATFORMS = {module.PLATFORM.name: module.PLATFORM for module in (*_MODULES, *_WEB_MODULES)}
# Tripadvisor borrows a web engine, which routing chooses.
NAMES = (*PLATFORMS, tripadvisor.NAME)

WEB = tuple(module.PLATFORM.name for module in _WEB_MODULES)
CHINESE_WEB = ("baidu", "aliyun")
OWN_PLATFORMS = {
    "academic": ("openalex", "europepmc", "arxiv", "scholar"),
    "encyclopedia": ("wikipedia",),
    "data": ("worldbank",),
    "travel": ("opentripmap", tripadvisor.NAME),
    "general": (),
}
LAST_RESORTS = ("wikipedia", "openalex")


def web_engines(language: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*CHINESE_WEB, *WEB))) if language == "zh" else WEB


def default_order(kind: str, language: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*OWN_PLATFORMS[kind], *web_engines(language), *LAST_RESORTS)))
