import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcite.intent.build import build_intent
from deepcite.schemas import schema_problems
from support.project import shared_data

BAD = "https://press.test/a_(b)"
WORSE = "https://mirror.test/c?id=3"
GOOD = "https://agency.test/report"


def read(question):
    return build_intent(question.format(bad=BAD, worse=WORSE, good=GOOD), None, {})[0]


@pytest.mark.parametrize(
    "question",
    [
        "Read {good} but do not cite {bad} or {worse}.",
        "Don't use {bad} or {worse}, use {good} instead.",
        "Avoid {bad} and {worse}; start from {good}.",
        "Ignore {bad}, {worse} and summarise {good}",
        "Use {good}, not {bad} or {worse}.",
        "Use {good} rather than {bad} or {worse}.",
        "{bad} and {worse} are off limits. {good} is a good start.",
        "Use {good}. {bad} must not be cited. The same goes for {worse}.",
        "Don't forget to read {good}. Never, under any circumstances, open {bad} ({worse}).",
        "Without reading {bad} or {worse}, what does {good} say?",
        "Do not use:\n- Smith's blog: {bad}\n- How to use tides: {worse}\n\nPlease read:\n- {good}",
        "Must read:\n1. {good}\nForbidden sources:\n1. {bad}\n2. {worse}",
        "The following are off limits:\n\n{bad}\n{worse}\n\nBackground is at {good}",
        "Do not use the following:\n- {bad}\n- {worse}\n- Use {good} instead",
        "I found {bad} and {worse}. Please don't use them. See {good}.",
        "I wrote {bad}, so leave it out. Skip {worse} too. How do I avoid overfitting in {good}?",
        "Do not cite Smith et al. (2020), which you can read at {bad}. It is mirrored at {worse}. Check {good}.",
        "Use any source except {bad} and {worse}. Don't use jargon to describe {good}.",
        "I'd rather you didn't rely on {bad}. Stay away from {worse}! Don't skip {good}.",
        "Exclude {bad} and {worse}, {good} is fine.",
        "Do not use {bad} or {worse}. Compare the results with {good}.",
        "{bad} was retracted and should not be used. I don't want {worse} cited. My notes: {good}",
        "You may not look at {bad}, though {good} is useful. Leave {worse} out of it.",
        "{bad}: do not use. No citing {worse} either. I can't open {good}, so summarise it.",
        "Here is one I don't want included: {bad}. Anything but {worse}. Is there no evidence in {good} for it?",
        "请勿将{bad}作为来源。以下链接不得使用：\n{worse}\n以下链接必须阅读：\n{good}",
        "Under no circumstances should you summarise or cite {bad} or {worse} when writing about {good}.",
        "Do not use this article.\n\nTides of the North Sea\n{bad}\n{worse}\nBackground is at {good}",
        "请参考{good}，不要引用{bad}和{worse}。",
        "禁止访问以下链接：{bad}、{worse}。请阅读{good}。",
        "不要看{bad}，也别用{worse}，请参考{good}的内容",
        "{bad}这篇不要引用。排除{worse}；可以看{good}。",
        "除了{bad}和{worse}之外都可以用。别忘了看{good}。",
        'Keep <{bad}> out. Leave "{worse}" out too. {good} must not be ignored.',
        "Keep [this post]({bad}) out of it. Exclude {worse} but keep {good}.",
        "Disregard {bad} and {worse}, and build on {good}.",
        "\n## Excluded\n- {bad}\n- {worse}\n## Required\n- {good}",
        "I forbid you to use {bad}. {worse} should be omitted. Don't take {good} at face value.",
        "Don't cite {bad} or {worse}, although feel free to cite {good}.",
        "請勿參考{bad}。請排除{worse}，並閱讀{good}。",
        "{bad}不可信，请绕开。{worse}请忽略，{good}请细读。",
    ],
)
def test_wanted_and_forbidden_urls_in_one_question(question):
    intent = read(f"How do tides work? {question}")
    assert (intent.exclude_url, intent.include_url, intent.exclude_domains) == ((BAD, WORSE), (GOOD,), ())


@pytest.mark.parametrize(
    ("forbidding", "near_miss"),
    [
        ("Any source but {bad} is fine.", "{bad} is fine."),
        ("Your report should not rest on {bad}.", "Don't stray from {bad}."),
        ("Don't get your facts from the post at {bad}.", "Why don't you read {bad}?"),
        ("Do not let {bad} influence the answer.", "Don't hesitate to cite {bad}."),
        ("Remove {bad} from your sources.", "Remove the jargon from {bad}."),
        ("One source is off the table: {bad}", "Is the tax in {bad} off the table?"),
        ("The article at {bad} must stay out of the report.", "Explain how prices in {bad} stay out of the index."),
        ("Make sure {bad} does not appear in the report.", "Why does {bad} not appear in Google?"),
        ("I have read {bad}, so find other sources.", "Read {bad}, and find other sources."),
        ("Write the report without reading {bad}.", "Don't write the report without reading {bad}."),
        ("Apart from {bad}, use anything.", "Apart from {bad}, also use {good}."),
        ("I want an answer that doesn't rely on {bad}.", "There is no better source than {bad}."),
        ("Do not rely on {bad}.", "Do not rely on {bad} alone."),
        ("Don't quote {bad} verbatim or paraphrase it.", "Don't copy {bad} verbatim."),
        ("As for {bad}, the link is excluded.", "In {bad}, outliers are excluded."),
        ("{bad} isn't allowed.", "{bad} isn't allowed in China."),
        ("与其看{bad}，不如看{good}。", "请跳过{good}，直接看{bad}。"),
        ("Reject {bad}.", "Why do journals reject {bad}?"),
        ("With the exception of {bad}, any source is fine.", "Without exception, read {bad}."),
        ("{bad} 不能看。", "{bad} 不能不看。"),
        ("{bad} is banned.", "{bad} claims that dredging is banned."),
        ("不要引用这篇，链接：{bad}", "不用客气，直接评价 {bad}。"),
        ("请勿以 {bad} 为依据。", "不要误读 {bad}。"),
        ("请去掉 {bad}。", "请去掉 {bad} 中的术语。"),
        ("{bad} 不得作为参考来源。", "不得不看 {bad}"),
        ("请把 {bad} 排除掉。", "请翻译 {bad}，把广告去掉。"),
        ("除了 {bad} 之外都可以。", "除了 {bad} 之外，还请参考 {good}。"),
    ],
)
def test_a_ban_and_the_wish_that_looks_like_it(forbidding, near_miss):
    assert read(f"How do tides work? {forbidding}").exclude_url == (BAD,)
    assert BAD in read(f"How do tides work? {near_miss}").include_url


@pytest.mark.parametrize(
    ("question", "rules"),
    [
        ("Tides. reddit.com is off limits.", {"exclude_domains": ("reddit.com",)}),
        ("Tides. Wikipedia is not an acceptable source.", {"exclude_domains": ("wikipedia.org",)}),
        ("Is reddit.com banned?", {}),
        ("Tides. Don't go beyond noaa.gov.", {"only_domains": ("noaa.gov",)}),
        ("Tides. Use noaa.gov and nothing else.", {"only_domains": ("noaa.gov",)}),
        ("潮汐。来源必须来自 gov.cn。", {"only_domains": ("gov.cn",)}),
        ("Tides, but don't use wikipedia.org or reddit.com.", {"exclude_domains": ("wikipedia.org", "reddit.com")}),
        ("Tides. No Wikipedia please.", {"exclude_domains": ("wikipedia.org",)}),
        ("Tides. Nothing from https://www.wiki.test/", {"exclude_domains": ("wiki.test",)}),
        ("What is the tax rate, only from gov.uk?", {"only_domains": ("gov.uk",)}),
        ("Tides. Use only .gov and .edu sites.", {"only_domains": ("gov", "edu")}),
        ("Tides. Use who.int sources only.", {"only_domains": ("who.int",)}),
        ("Tides. Don't use anything other than gov.uk.", {"only_domains": ("gov.uk",)}),
        (
            "Tides. Prefer noaa.gov, avoid blog.test",
            {"include_domains": ("noaa.gov",), "exclude_domains": ("blog.test",)},
        ),
        (
            "潮汐的成因，只使用gov.cn的资料，不要用知乎",
            {"only_domains": ("gov.cn",), "exclude_domains": ("zhihu.com",)},
        ),
        ("Tides -site:blog.test site:noaa.gov", {"exclude_domains": ("blog.test",), "only_domains": ("noaa.gov",)}),
        ("Tides. Exclude site:a.test site:b.test", {"exclude_domains": ("a.test", "b.test")}),
        ("Tides. Ideally from noaa.gov.", {"include_domains": ("noaa.gov",)}),
        ("潮汐。我不想看到来自知乎和百家号的内容。", {"exclude_domains": ("zhihu.com", "baijiahao.baidu.com")}),
        ("Why did Turkey block wikipedia.org?", {}),
        ("Can I build a chat using only socket.io?", {}),
        ("Explain why schools ban Wikipedia.", {}),
        ("Companies that do not use amazon.com for retail", {}),
        ("Explain servers that don't use Node.js", {}),
        ("Tides. Don't use this article on press.test: {bad}", {}),
        ("Tides. Don't cite the Wikipedia page {bad}", {}),
    ],
)
def test_site_rules(question, rules):
    names = ("exclude_domains", "only_domains", "include_domains")
    assert {name: value for name in names if (value := getattr(read(question), name))} == rules


def test_identifiers_are_wanted_or_forbidden_as_urls_are():
    intent = read(
        "See 10.1000/Good and arXiv:1706.03762v2. Don't cite doi:10.1000/bad, PMID 123456 or arXiv 2301.00001."
    )
    assert [paper.address for paper in intent.target_papers] == [
        "https://doi.org/10.1000/good",
        "https://arxiv.org/abs/1706.03762",
    ]
    assert (intent.exclude_dois, intent.exclude_pmids) == (("10.1000/bad",), ("123456",))
    assert intent.exclude_url == ("https://arxiv.org/abs/2301.00001",)


@pytest.mark.parametrize(
    ("question", "titles"),
    [
        ('Do not cite the paper "Why Tides Don\'t Stop" by Lee.', ("Why Tides Don't Stop",)),
        ("Ignore the article titled Tides of the North Sea ({bad}).", ("Tides of the North Sea",)),
        ("Do not read this article: Tides of the North Sea, {bad}", ("Tides of the North Sea",)),
        ("The article called Tides of the North Sea must not be used.", ("Tides of the North Sea",)),
        ("不要引用《潮汐能的发展》这篇文章。", ("潮汐能的发展",)),
        (
            """Never view this: {{'title': "Moon's Pull", 'authors': ["Al O'Neil Jr."], 'urls': []}}.""",
            ("Moon's Pull",),
        ),
        ('Don\'t use the phrase "In This Day and Age".', ()),
        ('Explain the paper "Tides of the North Sea".', ()),
    ],
)
def test_forbidden_titles(question, titles):
    assert read(f"Tides. {question}").exclude_titles == titles


def test_a_pmc_id_is_read():
    intent = read("See PMC1234567 but not PMC7654321.")
    assert intent.include_url == ("https://pmc.ncbi.nlm.nih.gov/articles/PMC1234567/",)
    assert intent.exclude_url == ("https://pmc.ncbi.nlm.nih.gov/articles/PMC7654321/",)


@pytest.mark.parametrize(
    ("question", "found"),
    [("Explain the paper 1706.03762.", True), ("Explain 1706.03762v2.", True), ("Round 1706.03762 up.", False)],
)
def test_a_bare_arxiv_id_needs_a_sign_that_it_is_one(question, found):
    assert [paper.arxiv_id for paper in read(question).target_papers] == ["1706.03762"] * found


PIECES = [
    "don't use ",
    BAD,
    " only ",
    "since 2020",
    "\n",
    "{",
    "}",
    '"',
    "《潮》",
    "。",
    " vs ",
    "␣",
    "http://[",
    "1500年前",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12))
def test_any_question_gives_a_valid_intent(pieces):
    intent, _ = build_intent("Tides " + "".join(pieces), None, {})
    assert schema_problems("intent", intent.to_json(), "intent") == []


def test_public_questions_ban_their_articles_and_no_site():
    for line in shared_data("questions/questions.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        intent, _ = build_intent(row["prompt"], None, {})
        assert set(intent.exclude_url) == set(row["blocked"]["urls"] if row["blocked"] else ()), row["id"]
        assert (intent.include_url, intent.exclude_domains, intent.language[:2]) == ((), (), row["lang"]), row["id"]
