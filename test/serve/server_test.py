"""The playground's guards, and that what it shows is what the command line gives."""
import json
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
import unittest.mock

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

    def test_it_serves_only_its_pages_and_bounds_a_request(self):
        server = Playground(self)
        for url in ["/README.md", "/%2e%2e/README.md", "/run", "/lag", "/../lag.html"]:
            self.assertEqual(server.send("GET", url)[0], 404, url)
        self.assertEqual(server.send("POST", "/run", "{}".ljust(65536))[0], 200)
        self.assertEqual(server.send("POST", "/run", headers={"Content-Length": "65537"})[0], 413)
        self.assertEqual(server.send("POST", "/file?name=a", headers={"Content-Length": str(2 ** 26 + 1)})[0], 413)
        self.assertEqual(server.send("POST", "/run", headers={"Transfer-Encoding": "chunked"})[0], 411)

    def test_a_request_cannot_name_a_file_or_run_a_script(self):
        server = Playground(self, f"{SURGE}/scenario.lua", "--engine", "flow")
        trace, lesson = f"{SURGE}/traffic.csv", f"{SURGE}/../../test/compatibility/0.1/lesson.lua"
        for request, words in [([], "JSON object"), ({"lesson": lesson}, "no such lesson"),
                               ({"lesson": "lag", "step": 99}, "no such step"), ({"engine": "x"}, "engine"),
                               ({"trace": trace}, "Drop them again"), ({"manifests": [1]}, "Drop them again"),
                               ({"settings": [1]}, "PATH=VALUE"), ({"settings": [f"app.load={trace}"]}, "no load"),
                               ({"settings": [f" shop:app.users = {trace}"]}, "no load"),
                               ({"settings": ["app.startup=function() end"]}, "no Lua"),
                               ({"settings": [f"app={{load: '{trace}'}}"]}, "expected"),
                               ({"settings": [f"app[load]={trace}"]}, "expected"),
                               ({"settings": ["hpa.behavior.scaleDown.stabilizationWindowSeconds=3601"]}, "3600")]:
            status, text = server.send("POST", "/run", json.dumps(request))
            self.assertEqual(status, 400, request)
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

    def test_a_dropped_file_has_a_plain_name_and_leaves_nothing_on_the_disk(self):
        with tempfile.TemporaryDirectory() as folder, unittest.mock.patch.dict(os.environ, TMPDIR=folder):
            server = Playground(self)
            for name in ["", "..", "../a.yaml", "a/b.yaml", "-", "a.lua", "a.LUA", "%FF"]:
                self.assertEqual(server.send("POST", f"/file?name={name}", "{}")[0], 400, name)
            shop = server.send("POST", "/file?name=shop.yaml", pathlib.Path(SURGE, "shop.yaml").read_bytes())[1]
            other = server.send("POST", "/file?name=shop.yaml", "kind: [")[1]
            self.assertEqual(server.ask("/run", manifests=[shop], engine="flow")["workloads"], ["shop"])
            for ids, words in [([other], "shop.yaml:"), ([shop, other], "two files")]:
                self.assertIn(words, server.send("POST", "/run", json.dumps({"manifests": ids}))[1])
            self.assertEqual(os.listdir(folder), [])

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

    def test_each_control_shows_what_it_set_and_the_command_repeats_the_run(self):
        for file in ["scenario.lua", "shop.yaml"]:  # the second has a made-up load
            server = Playground(self, f"{SURGE}/{file}", "--engine", "flow", "--duration", "12m", "--load-scale", "2")
            moved = {c["path"]: (round(c["value"] + c["step"], 6), c["suffix"])
                     for c in server.ask("/run")["controls"]}
            answer = server.ask("/run", settings=[f"{path}={value:g}{unit}" for path, (value, unit) in moved.items()])
            self.assertEqual({c["path"]: (c["value"], c["suffix"]) for c in answer["controls"]}, moved)
            result = json.loads(hpasim(*shlex.split(answer["command"])[1:], "--json").stdout)
            cost = result["candidates"][0]["cost"] if "candidates" in result else result["cost"]
            self.assertAlmostEqual(float(answer["stats"]["A month"][1:].replace(",", "")), cost * 730 * 5, delta=0.5)

    def test_the_figures_beside_the_verdict_are_of_the_whole_run(self):
        scenario = f"{SURGE}/../storefront/scenario.lua"
        stats = Playground(self, scenario, "--duration", "1m").ask("/run", workload="search")["stats"]
        result = json.loads(hpasim("run", scenario, "--duration", "1m", "--json").stdout)
        self.assertAlmostEqual(float(stats["A month in all"][1:]), result["cost_month"], delta=0.5)
        self.assertEqual(int(stats["Most replicas of search"]), result["workloads"]["search"]["replicas"]["max"])

    def test_no_end_of_a_slider_of_the_pods_is_refused(self):
        for example in ["surge", "gpu-queue", "knative"]:
            server = Playground(self, f"{SURGE}/../{example}/scenario.lua", "--engine", "flow", "--duration", "30s")
            for control in (c for c in server.ask("/run")["controls"] if c["group"] == "Pods"):
                for end in ["min", "max"]:
                    server.ask("/run", settings=[f"{control['path']}={control[end]}{control['suffix']}"])

    def test_every_lesson_takes_each_control_at_the_value_that_it_shows(self):
        server = Playground(self)
        for lesson in re.findall(r'href="([a-z-]+)\.html">[^<]*</a><br>', server.send("GET", "/")[1]):
            written = server.ask("/run", lesson=lesson)
            shown = [c for c in written["controls"] if c["value"] is not None and "behavior" not in c["path"]]
            again = server.ask("/run", lesson=lesson, settings=[f"{c['path']}={c['value']}{c['suffix']}" for c in shown])
            self.assertEqual(again["stats"], written["stats"], lesson)


unittest.main()
