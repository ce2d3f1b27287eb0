"""The page, as a file."""
import json


def convert(sonde, *arguments):
    sonde.run("convert", *arguments, "-o", "page.html")
    return sonde.folder / "page.html"


def sections_of(page):
    return json.loads(page.read_text().partition('id="data">')[2].partition("</script>")[0])["sections"]
