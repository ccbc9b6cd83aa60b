import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    reply = {"protocol": 1} if message["type"] == "hello" else {}
    if message["type"] == "act":
        reply = {"action": message["view"]["legal"][-1]}
    print(json.dumps(reply), flush=True)
