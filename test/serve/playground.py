"""A `hpasim serve` of the test's own, on a free port. The program is the first argument."""
import http.client
import json
import os
import re
import subprocess
import sys

BINARY = os.path.abspath(sys.argv.pop(1))
SURGE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "../../scenarios/surge")


class Playground:
    def __init__(self, test, *arguments):
        process = subprocess.Popen([BINARY, "serve", "--port", "0", *arguments], stdout=subprocess.PIPE, text=True)
        test.addCleanup(process.communicate)
        test.addCleanup(process.terminate)
        self.address, port = re.search(r"(http://127\.0\.0\.1:(\d+))/", process.stdout.readline()).groups()
        self.port = int(port)

    def send(self, method, url, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, url, body, headers or {})
        response = connection.getresponse()
        answer = response.status, response.read().decode()
        connection.close()
        return answer

    def ask(self, url, **request):
        status, text = self.send("POST", url, json.dumps(request))
        assert status == 200, text
        return json.loads(text)
