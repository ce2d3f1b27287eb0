"""The swimlanes in a browser."""
from support.page import convert

RULER, ROW, PADDING = 28, 19, 3


class Lanes:
    def __init__(self, browser, page):
        self.browser, self.page = browser, page

    def open(self, fragment=""):
        self.browser.open(self.page, f"view=timeline&{fragment}")
        self.canvas = self.browser.find("#view-timeline canvas")
        self.rest()
        return self

    def rest(self):
        self.browser.settle()
        self.browser.find("#view-timeline[aria-busy=false] [name=path][aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.browser.press(key)
            self.rest()

    def click(self, selector):
        self.browser.find(f"#view-timeline {selector}").click()
        self.rest()

    def texts(self, selector):
        return self.browser.texts(f"#view-timeline {selector}")

    def window_where(self, condition):
        def check():
            ends = [int(end) for end in self.browser.address().get("window", "").split("_") if end]
            return ends and condition(*ends) and ends
        return self.browser.wait(check)

    def offset(self, share, track=None, row=0):
        """From the canvas's centre to a share of its width, in a row of a track or else on the ruler."""
        box = self.canvas.rect
        y = self.browser.find(f'.lane[title^="{track}"]').rect["y"] - box["y"] + PADDING + ROW * row + 9 if track else 9
        return round(box["width"] * (share - 0.5)), round(y - box["height"] / 2)

    def point(self, *place):
        return self.browser.actions().move_to_element_with_offset(self.canvas, *self.offset(*place))

    def colour(self, *place):
        return self.browser.run("""const [canvas, x, y] = arguments;
            return [...canvas.getContext("2d").getImageData(x + canvas.width / 2, y + canvas.height / 2, 1, 1).data]""",
                                self.canvas, *self.offset(*place))

    def picture(self):
        return self.browser.run("return arguments[0].toDataURL()", self.canvas)

    def search(self, text):
        self.press("/", text)

    def selected(self):
        return self.texts(".panel h2")[0]

    def figures(self):
        """Start, duration and self time."""
        return [int(each.get_attribute("value")) for each in self.browser.all("[data-part=figures] data")]

    def sums(self):
        return self.browser.run("""return Object.fromEntries([...document.querySelectorAll(".sum tbody tr")].map(row =>
            [row.cells[0].textContent, [row.cells[1].textContent, ...[...row.querySelectorAll("data")].map(
                figure => figure.value)].map(Number)]))""")


def file_of(sonde, browser, text):
    return Lanes(browser, convert(sonde, sonde.write("trace.json", text)))
