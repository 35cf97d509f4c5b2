"""The playground in headless Chromium, used by keyboard and mouse."""
import shutil
import sys
import unittest

from playground import Playground

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.support.wait import WebDriverWait
except ImportError:
    webdriver = None
if not webdriver or not shutil.which("chromedriver"):
    sys.exit("This test needs Selenium, Chromium and its driver.")


class Browser(unittest.TestCase):
    def test_a_slider_changes_the_result(self):
        server = Playground(self)
        options = webdriver.ChromeOptions()
        for argument in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,1100"]:
            options.add_argument(argument)
        browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.addCleanup(browser.quit)

        def find(selector):
            return browser.find_element("css selector", selector)

        def wait_for(selector, words):
            WebDriverWait(browser, 30, 0.05).until(lambda _: words in find(selector).text, f"{words} in {selector}")

        def pods_chart():
            return browser.execute_script("return document.querySelectorAll('.chart')[1].querySelector('canvas').toDataURL()")

        browser.get(server.address)
        wait_for("#stats", "Now")
        assumptions = find("#assumptions").get_attribute("innerHTML")
        self.assertIn("<code>", assumptions)
        self.assertNotIn("`", assumptions)
        stats, chart = find("#stats").text, pods_chart()
        find("#target").send_keys(Keys.HOME)
        wait_for("#command", "hpa.target=10")
        self.assertNotEqual(find("#stats").text, stats)
        self.assertNotEqual(pods_chart(), chart)
        self.assertIn("averageUtilization\n  value: 10", find("#yaml").text)

        self.assertIn("target", browser.execute_script("return document.querySelectorAll('figcaption')[2].textContent"))

        browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
        for name in ["yaml", "command"]:
            find(f"[data-copies={name}]").send_keys(Keys.ENTER)
            shown = find(f"#{name}").get_attribute("textContent")
            WebDriverWait(browser, 30, 0.05).until(
                lambda _: browser.execute_script("return navigator.clipboard.readText()") == shown, f"the {name} copied")

        find("#pin").send_keys(Keys.ENTER)
        find("#reset").send_keys(Keys.ENTER)
        wait_for("#stats", stats + "\nPinned")

        find(".chart").click()
        wait_for("#arithmetic", "kubectl get hpa")
        clicked = find("#arithmetic").text
        find("#moment").send_keys(Keys.END)
        WebDriverWait(browser, 30, 0.05).until(lambda _: find("#arithmetic").text != clicked)
        self.assertEqual([entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"], [])


unittest.main()
