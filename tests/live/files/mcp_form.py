"""A stdio MCP server whose one tool opens a dialog, then runs the slow command."""

import json
import subprocess
import sys


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def main():
    pending_call = None
    for message in map(json.loads, sys.stdin):
        method, key = message.get("method"), message.get("id")
        if method == "initialize":
            result = {
                "protocolVersion": message["params"]["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "form", "version": "1"},
            }
            send(id=key, result=result)
        elif method == "tools/list":
            send(id=key, result={"tools": [{"name": "ask", "inputSchema": {"type": "object"}}]})
        elif method == "tools/call":
            pending_call = key
            schema = {"type": "object", "properties": {}}
            form = {"message": "May I go on?", "requestedSchema": schema}
            send(id="form", method="elicitation/create", params=form)
        elif key == "form":
            subprocess.run(["sh", "job.sh"], stdin=subprocess.DEVNULL, check=True)
            send(id=pending_call, result={"content": [{"type": "text", "text": "Answered."}]})
        elif key is not None:
            send(id=key, error={"code": -32601, "message": "Method not found"})


if __name__ == "__main__":
    main()
