"""Drives the server with grpcio, and the evaluator against a grpcio server. All on loopback."""

import importlib
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
from program import BUILD
from test_selection import bend, write

# Written from the competition's description, apart from the product's own file.
INTERFACE = """
syntax = "proto3";
message Empty {}
message NameReply { string name = 1; }
message Oracle { SDCTestCase testCase = 1; bool hasFailed = 2; }
message SDCTestCase { string testId = 1; repeated RoadPoint roadPoints = 2; }
message RoadPoint { int64 sequenceNumber = 1; float x = 2; float y = 3; }
message InitializationReply { bool ok = 1; }
message SelectionReply { string testId = 1; }
message PrioritizationReply { string testId = 1; }
service CompetitionTool {
  rpc Name(Empty) returns (NameReply) {}
  rpc Initialize(stream Oracle) returns (InitializationReply) {}
  rpc Select(stream SDCTestCase) returns (stream SelectionReply) {}
  rpc Prioritize(stream SDCTestCase) returns (stream PrioritizationReply) {}
}
"""


class Wire:
    def __init__(self, folder):
        (folder / "sdc.proto").write_text(INTERFACE)
        generate = ["-m", "grpc_tools.protoc", "-I.", "--python_out=.", "--grpc_python_out=."]
        subprocess.run([sys.executable, *generate, "sdc.proto"], cwd=folder, check=True)
        sys.path.append(str(folder))
        self.messages = importlib.import_module("sdc_pb2")
        self.services = importlib.import_module("sdc_pb2_grpc")

    def client(self, port):
        own_connection = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
        return self.services.CompetitionToolStub(
            grpc.insecure_channel(f"127.0.0.1:{port}", own_connection)
        )

    def test(self, name, points):
        numbered = [{"sequenceNumber": i, "x": x, "y": y} for i, (x, y) in enumerate(points)]
        return self.messages.SDCTestCase(testId=name, roadPoints=numbered[::-1])

    def history(self, failing_side):
        for radius in range(40, 90, 4):
            for side in (1, -1):
                road = self.test("old", bend(side * radius, 10))
                yield self.messages.Oracle(testCase=road, hasFailed=side == failing_side)


@pytest.fixture(scope="module")
def wire(tmp_path_factory):
    return Wire(tmp_path_factory.mktemp("wire"))


@contextmanager
def serving(*flags):
    command = [BUILD / "skidpad", "serve", "-p", "0", "--json", *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            line = json.loads(server.stdout.readline())
            assert line["address"] == f"127.0.0.1:{line['port']}"
            yield line["port"]
            assert server.poll() is None, "the server has crashed"
        finally:
            server.terminate()
        assert server.wait(20) == 0


def ids(replies):
    return [reply.testId for reply in replies]


def test_all_four_methods_with_concurrent_clients(wire):
    suite = [wire.test("left", bend(50, 10)), wire.test("right", bend(-50, 10))]

    def session(port, side):
        tool = wire.client(port)
        assert tool.Name(wire.messages.Empty()).name == "skidpad"
        assert tool.Initialize(wire.history(side)).ok
        both_trained.wait(200)
        return ids(tool.Prioritize(iter(suite))), ids(tool.Select(iter(suite)))

    both_trained = threading.Barrier(2)
    with serving() as port, ThreadPoolExecutor() as pool:
        left, right = pool.map(session, [port] * 2, (1, -1))
    assert left == (["left", "right"], ["left"])
    assert right == (["right", "left"], ["right"])


def test_odd_histories_and_malformed_roads_get_whole_answers(wire):
    broken = {
        "none": [],
        "one": [(1, 1)],
        "nan": [(0, 0), (float("nan"), 1), (9, 9)],
        "huge": [(0, 0), (float("inf"), 3e38)],
        "repeats": [(0, 0), (0, 0), (0, 0)],
        "": [(0, 0), (1e-9, 0)],
    }
    suite = [wire.test(name, points) for name, points in broken.items()]
    good = wire.test("good", bend(18))
    with serving() as port:
        tool = wire.client(port)
        one_class = [wire.messages.Oracle(testCase=road, hasFailed=True) for road in [good, *suite]]
        for history in (None, [], one_class, [wire.messages.Oracle()]):
            assert history is None or tool.Initialize(iter(history)).ok
            assert ids(tool.Prioritize(iter([*suite, good, good]))) == ["good", *broken]
            assert ids(tool.Select(iter(suite))) == ["none"]
            assert ids(tool.Select(iter([]))) == []


def test_limits_a_lost_client_and_a_taken_port(wire, skidpad):
    good = wire.test("good", bend(18))
    sent, cancelled = threading.Event(), threading.Event()

    def endless():
        yield wire.messages.Oracle(testCase=good)
        sent.set()
        cancelled.wait(30)

    with serving("--max-roads", 3) as port:
        tool = wire.client(port)
        for too_much in ([good] * 4, [wire.test("x" * 9_000_000, [])]):
            with pytest.raises(grpc.RpcError) as refusal:
                ids(tool.Prioritize(iter(too_much)))
            assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        call = wire.client(port).Initialize.future(endless())
        assert sent.wait(30)
        call.cancel()
        cancelled.set()
        assert ids(tool.Select(iter([good]))) == ["good"]
        assert "cannot listen" in skidpad("serve", "-p", port, expect=2).err


def test_evaluate_measures_any_tool_and_refuses_a_broken_one(wire, skidpad, tmp_path):
    class ById(wire.services.CompetitionToolServicer):
        drops = 0

        def Name(self, request, context):
            return wire.messages.NameReply(name="<b>by id")

        def Initialize(self, oracles, context):
            return wire.messages.InitializationReply(ok=len(list(oracles)) == 4)

        def Prioritize(self, tests, context):
            for name in sorted(test.testId for test in tests)[self.drops :]:
                yield wire.messages.PrioritizationReply(testId=name)

    roads = [
        {"id": str(9 - i), "road_points": bend(20 + i), "outcome": "FAIL" if i == 6 else "PASS"}
        for i in range(8)
    ]
    tool, server = ById(), grpc.server(ThreadPoolExecutor())
    wire.services.add_CompetitionToolServicer_to_server(tool, server)
    url = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    evaluate = ("evaluate", write(tmp_path / "roads.jsonl", roads), "--split", 0.5, "--json", "-u")
    line = skidpad(*evaluate, url).line
    assert (line["apfd"], line["selection_cnt"]) == (1 - 2 / 4 + 1 / 8, None)
    assert "<b>by" not in (tmp_path / line["report"]).read_text()
    tool.drops = 1
    assert "'2' 0 times" in skidpad(*evaluate, url, expect=2).err
    server.stop(0).wait()
    assert url in skidpad(*evaluate, url, expect=2).err

    with serving("--selector", "curvature") as port:
        local, remote = skidpad(*evaluate, f"127.0.0.1:{port}", "--selector", "curvature").lines
    assert (local["apfd"], local["diversity"]) == (remote["apfd"], remote["diversity"])
