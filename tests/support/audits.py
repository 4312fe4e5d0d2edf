"""A report that cites the three pages about the Harbour line as [1], [2] and [3]."""

from support.harbour import serve_pages

RIDERS = "The Harbour line carried 4.2 million riders in 2025"
COST = "Building the Harbour line cost $310 million"
WRONG = RIDERS.replace("4.2", "5.1")


class Audits:
    def __init__(self, project, sites):
        self.project, self.sites = project, sites
        self.urls = serve_pages(sites)

    def markdown(self, body):
        return f"{body}\n\n## References\n\n" + "".join(f"[{n}] {url}\n" for n, url in enumerate(self.urls, 1))

    def call(self, body, *options):
        return self.project.call("audit", self.project.write("report.md", self.markdown(body)), *options)

    def text(self, body, *options):
        return self.project.text("audit", self.project.write("report.md", self.markdown(body)), *options)


def verdicts(result):
    return [(claim["line"], claim["verdict"]) for claim in result.data["claims"]]


def checks(result):
    return [problem["check"] for claim in result.data["claims"] for problem in claim["problems"]]
