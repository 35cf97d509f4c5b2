"""The playground's guards, and that what it shows is what the command line gives."""
import json
import pathlib
import shlex
import shutil
import subprocess
import tempfile
import unittest

from playground import BINARY, SURGE, Playground


def hpasim(*arguments):
    return subprocess.run([BINARY, *arguments], capture_output=True, text=True, timeout=60, stdin=subprocess.DEVNULL)


class Server(unittest.TestCase):
    def test_it_answers_only_its_own_page(self):
        server = Playground(self)
        for headers, status in [({}, 200), ({"Origin": server.address}, 200),
                                ({"Host": f"localhost:{server.port}"}, 200),
                                ({"Host": f"other.example:{server.port}"}, 403), ({"Host": "127.0.0.1"}, 403),
                                ({"Origin": "null"}, 403), ({"Origin": server.address + "0"}, 403)]:
            self.assertEqual(server.send("GET", "/", headers=headers)[0], status, headers)
        self.assertEqual(server.send("POST", "/run", headers={"Origin": "http://other.example"})[0], 403)

    def test_it_serves_a_fixed_table_and_bounds_a_request(self):
        server = Playground(self)
        for url in ["/README.md", "/%2e%2e/README.md", "/run"]:
            self.assertEqual(server.send("GET", url)[0], 404, url)
        self.assertEqual(server.send("POST", "/subjects", "{}".ljust(4096))[0], 200)
        self.assertEqual(server.send("POST", "/run", headers={"Content-Length": "4097"})[0], 413)
        self.assertEqual(server.send("POST", "/run", headers={"Transfer-Encoding": "chunked"})[0], 411)

    def test_a_request_holds_only_known_names_and_numbers(self):
        server = Playground(self, f"{SURGE}/scenario.lua", "--engine", "flow")
        for body, words in [("[", "JSON object"), ('{"subject": "shop.yaml"}', "subject"),
                            ('{"subject": 999}', "subject"), ('{"workload": -1}', "workload"),
                            ('{"engine": 3}', "engine"), ('{"sliders": {"load": "1 + 1"}}', "numbers"),
                            ('{"sliders": {"app.load": 1}}', "names"), ('{"sliders": [1]}', "names"),
                            ('{"sliders": {"window_down": 3601}}', "3600")]:  # the API server's limit
            status, text = server.send("POST", "/run", body)
            self.assertEqual(status, 400, body)
            self.assertIn(words, text)
        self.assertEqual(server.send("POST", "/moment", '{"at_s": 1e300}')[0], 400)
        self.assertIn("shop", server.ask("/moment", at_s=700)["text"])

    def test_a_script_that_breaks_gives_a_message_until_it_is_mended(self):
        with tempfile.TemporaryDirectory() as folder:
            script = pathlib.Path(shutil.copytree(SURGE, f"{folder}/surge"), "scenario.lua")
            good = script.read_text()
            server = Playground(self, str(script), "--engine", "flow")
            script.write_text('error("no such shop")')
            status, text = server.send("POST", "/run", "{}")
            self.assertEqual(status, 400)
            self.assertIn("no such shop", text)
            script.write_text(good)
            self.assertEqual(server.ask("/run")["workloads"], ["shop"])

    def test_the_target_line_follows_the_slider(self):
        server = Playground(self, f"{SURGE}/scenario.lua", "--engine", "flow")
        self.assertEqual(set(server.ask("/run", sliders={"target": 35})["timeline"]["hpa_target"]), {0.35})

    def test_a_name_stays_text_in_the_command(self):
        with tempfile.TemporaryDirectory() as folder:
            file = shutil.copy(f"{SURGE}/shop.yaml", folder + "/<b>'$(a)`b`\n\" c.yaml")
            server = Playground(self, file, "--load", "50", "--duration", "1m")
            self.assertEqual(shlex.split(server.ask("/run")["command"])[:3], ["hpasim", "run", file])

    def test_mistakes_at_the_start_end_it(self):
        taken = str(Playground(self).port)
        for arguments, status, words in [(["none.yaml"], 2, "none.yaml"), (["-"], 2, "save the input"),
                                         (["--port", "65536"], 2, "65535"), (["--load", "5"], 2, "files"),
                                         (["--port", taken], 3, "in use")]:
            ran = hpasim("serve", *arguments)
            self.assertEqual(ran.returncode, status, arguments)
            self.assertIn(words, ran.stderr)

    def test_the_command_repeats_the_run(self):
        sliders = {"load": 1.5, "target": 40, "tolerance_up": 0.02, "tolerance_down": 0.2, "window_up": 30,
                   "window_down": 60, "scrape": 30, "startup": 40}
        for file in ["scenario.lua", "shop.yaml"]:  # the second has a made-up load
            answer = Playground(self, f"{SURGE}/{file}", "--engine", "flow").ask("/run", sliders=sliders)
            self.assertEqual({slider["name"] for slider in answer["sliders"]}, set(sliders))
            self.assertIn("averageUtilization\n  value: 40", answer["yaml"])
            result = json.loads(hpasim(*shlex.split(answer["command"])[1:], "--json").stdout)
            cost = result["candidates"][0]["cost"] if "candidates" in result else result["cost"]
            self.assertAlmostEqual(float(answer["stats"]["Cost"][1:]), cost, delta=0.005)

    def test_every_lesson_takes_its_sliders(self):
        server = Playground(self)
        for subject in range(len(server.ask("/subjects")["subjects"])):
            written = server.ask("/run", subject=subject, engine=1)["sliders"]
            moved = server.ask("/run", subject=subject, engine=1, sliders={s["name"]: s["max"] for s in written})
            for slider in written:
                self.assertIn(slider["path"], moved["command"])


unittest.main()
