import pytest

from deepcite.search.platforms.opentripmap import place_name
from deepcite.search.platforms.worldbank_query import read_query
from deepcite.sources.ledger import read_ledger


def series(*values):
    about = {"indicator": {"id": "SP.POP.TOTL", "value": "Population, total"}, "country": {"value": "France"}}
    return [{"lastupdated": "2026-01-01"}, [about | {"date": year, "value": value} for year, value in values]]


@pytest.mark.parametrize(
    ("query", "countries", "years", "indicator"),
    [
        ("GDP per capita of France and Germany 2010-2020", ("FRA", "DEU"), "2010:2020", "NY.GDP.PCAP.CD"),
        ("中国和印度2020年的人均GDP", ("CHN", "IND"), "2020:2020", "NY.GDP.PCAP.CD"),
        ("tell us the World Bank's inflation for South Sudan", ("SSD",), None, "FP.CPI.TOTL.ZG"),
        ("China population before 2000", ("CHN",), "1960:1999", "SP.POP.TOTL"),
        ("US inflation in the 1970s", ("USA",), "1970:1979", "FP.CPI.TOTL.ZG"),
        ("France GDP 2015-20", ("FRA",), "2015:2020", "NY.GDP.MKTP.CD"),
        ("US AG.LND.FRST.ZS", ("USA",), None, "AG.LND.FRST.ZS"),
    ],
)
def test_countries_years_and_indicator_are_read(query, countries, years, indicator):
    read = read_query(query)
    assert (read.countries, read.years, read.indicator) == (countries, years, indicator)


def test_a_series_is_stored_as_a_citable_table(project, platforms):
    run = project.init()
    platforms.reply("worldbank", series(("2022", None), ("2021", 67_800_000), ("2020", 1e-7)))
    data = project.must("search", "--run", run.slug, "--query", "population of France 2020 to 2022", "--item", "Q1")
    [source] = read_ledger(run).values()
    assert (source.kind, source.status, source.items, source.url) == ("data", "ok", ("Q1",), data["results"][0]["url"])
    assert [request.query for request in platforms.requests("worldbank")] == [
        {"format": "json", "per_page": "20000", "date": "2020:2022"}
    ]
    assert (
        project.must("sources", "show", "--run", run.slug, "--id", source.id)["text"]
        .strip()
        .endswith(
            "| Country | Year | Population, total |\n| --- | --- | --- |\n"
            "| France | 2020 | 0.0000001 |\n| France | 2021 | 67800000 |"
        )
    )


def test_other_indicators_come_from_the_catalogue_which_a_run_fetches_once(project, platforms):
    run = project.init()
    names = {
        "SP.POP.TOTL": "Population, total",
        "SP.RUR.TOTL.ZG": "Rural population growth",
        "SP.RUR.TOTL": "Rural population",
    }
    platforms.reply(
        "worldbank", [{}, [{"id": code, "name": name} for code, name in names.items()]], path="/v2/indicator"
    )
    platforms.reply("worldbank", series(("2020", 1)), path="/v2/country/FRA/indicator/SP.RUR.TOTL")
    found = [
        len(project.must("search", "--run", run.slug, "--query", query, "--platform", "worldbank")["results"])
        for query in ("rural population in France", "population of Paris")
    ]
    assert found == [1, 0]
    assert len(platforms.requests("worldbank")) == 2


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("best museums in New York for kids", "New York"),
        ("3 days in Los Angeles", "Los Angeles"),
        ("What to see in Rio de Janeiro?", "Rio de Janeiro"),
        ("kyoto temples", "kyoto"),
        ("北京有哪些景点", "北京"),
    ],
)
def test_the_town_is_read(query, name):
    assert place_name(query) == name


def test_places_lead_to_pages_best_first(project, platforms):
    platforms.set_up("opentripmap")
    platforms.reply("opentripmap", {"name": "Oslo", "lat": 59.9, "lon": 10.7})
    near = [
        {"xid": "A", "name": "Small", "rate": 1, "wikidata": "Q5"},
        {"xid": "B", "name": "", "rate": 7},
        {"xid": "C", "name": "Fram", "rate": 7},
    ]
    platforms.reply("opentripmap", near, path="/0.1/en/places/radius")
    details = {"wikipedia": "https://en.wikipedia.org/wiki/Fram", "wikipedia_extracts": {"text": "A ship."}}
    platforms.reply("opentripmap", details, path="/0.1/en/places/xid/C")
    results = project.must("search", "--query", "museums in Oslo")["results"]
    assert [(row["title"], row["url"], row["snippet"]) for row in results] == [
        ("Fram", "https://en.wikipedia.org/wiki/Fram", "A ship."),
        ("Small", "https://www.wikidata.org/wiki/Q5", ""),
    ]
    town, area, *_ = platforms.requests("opentripmap")
    assert town.query == {"name": "Oslo", "apikey": platforms.key("opentripmap")}
    assert (area.query["lat"], area.query["kinds"], area.query["format"]) == ("59.9", "museums", "json")
