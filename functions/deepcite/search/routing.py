"""Which platforms a query goes to, and in what order."""

from collections.abc import Mapping
from dataclasses import dataclass

from deepcite.errors import DeepciteError
from deepcite.search.model import Platform, PlatformError, Query
from deepcite.search.platforms import tripadvisor
from deepcite.search.platforms.registry import NAMES, OWN_PLATFORMS, PLATFORMS, WEB, default_order, web_engines

# A platform to ask, or the reason why it is passed over.
Stop = Platform | PlatformError


@dataclass(frozen=True)
class Routing:
    allowed: tuple[str, ...]
    by_kind: Mapping[str, str]
    named_by_user: frozenset[str]  # in their own config, as opposed to the project's

    def exactly(self, name: str, query: Query) -> Stop:
        """The platform that the user asked for, which is never swapped for another."""
        if name not in NAMES:
            raise DeepciteError(f"{name!r} is not a platform; use one of {', '.join(NAMES)}")
        if name not in self.allowed:
            raise DeepciteError(f"search_routing does not allow {name}; it allows {', '.join(self.allowed)}")
        return self.stop(name, query.language, named=True)

    def route(self, query: Query, planned: str | None = None) -> list[Stop]:
        """The user's mapping, then the plan's choice, then the defaults."""
        chosen = [name for name in (self.by_kind.get(query.kind), planned) if name]
        defaults = [*default_order(query.kind, query.language), *(self.allowed if self.allowed != NAMES else ())]
        names = dict.fromkeys([*chosen, *(name for name in defaults if name in self.allowed)])
        stops = {name: self.stop(name, query.language) for name in names}
        ready = {name for name, stop in stops.items() if isinstance(stop, Platform)}
        # Nobody has every key. A default that is not set up is worth a word only when its whole kind is missing.
        own = [name for name in stops if name in (OWN_PLATFORMS[query.kind] or WEB)]
        reported = {*chosen, *(() if ready.intersection(own) else own[:1])}
        return [stop for name, stop in stops.items() if name in ready or name in reported or not ready]

    def stop(self, name: str, language: str = "en", *, named: bool = False) -> Stop:
        if name not in self.allowed:
            return PlatformError(name, "not allowed by search_routing" if name in NAMES else "no such platform")
        if name == tripadvisor.NAME:
            return self._tripadvisor(language)
        return self._if_set_up(PLATFORMS[name], named)

    def _if_set_up(self, platform: Platform, named: bool = False) -> Stop:
        missing = platform.missing()
        if not missing or (platform.keyless_if_named and (named or platform.name in self.named_by_user)):
            return platform
        return PlatformError(platform.name, f"not set up: set {' and '.join(missing)}")

    def _tripadvisor(self, language: str) -> Stop:
        engines = [name for name in (self.by_kind.get("general"), *web_engines(language)) if name in WEB]
        # Allowing Tripadvisor and no web engine would otherwise allow nothing.
        for name in [name for name in engines if name in self.allowed] or engines:
            if isinstance(engine := self._if_set_up(PLATFORMS[name]), Platform):
                return tripadvisor.through(engine)
        return PlatformError(tripadvisor.NAME, f"not set up: it needs a web search platform ({', '.join(WEB)})")
