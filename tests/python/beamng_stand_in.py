"""A server on loopback that speaks BeamNG.tech's wire protocol, with a toy world behind it.

It knows the road, the car and the camera only from the client's messages.
"""

import contextlib
import json
import re
import socket
import struct
import threading

import msgpack
import numpy as np

WHEELBASE_M = 2.8
FULL_LOCK_RAD = 0.59
ACKS = {
    "SetPhysicsDeterministic": "SetPhysicsDeterministic",
    "FPSLimit": "SetFPSLimit",
    "Pause": "Paused",
    "LoadScenario": "MapLoaded",
    "StartScenario": "ScenarioStarted",
    "StopScenario": "ScenarioStopped",
    "Step": "Stepped",
    "Control": "Controlled",
    "SetVelocity": "VelocitySet",
    "SetAiAggression": "AiAggressionSet",
    "SetAiSpeed": "AiSpeedSet",
    "SetDriveInLane": "AiDriveInLaneSet",
    "SetAiMode": "AiModeSet",
    "SetAiWaypoint": "AiWaypointSet",
    "OpenCamera": "OpenedCamera",
    "CloseCamera": "ClosedCamera",
    "GetPlayerVehicleID": "getPlayerVehicleID",
    "SensorRequest": "SensorData",
    "EngineFlags": "SetEngineFlags",
}


def objects_in(prefab):
    """JSON Lines, or the TorqueScript of older clients."""
    if "new SimGroup" not in prefab:
        return [json.loads(re.sub(r",\s*([]}])", r"\1", line)) for line in prefab.splitlines()]
    objects = []
    for kind, name, body in re.findall(r"new (\w+)\((\w+)\) {(.*?)};", prefab, re.DOTALL):
        objects.append(one := {"class": kind, "name": name, "nodes": []})
        for key, text in re.findall(r'(Node|position|rotationMatrix) = "(.*?)"', body):
            one[key] = [float(word) for word in text.split()]
            one["nodes"] += [one[key]] if key == "Node" else []
    return objects


class World:
    """Places are complex numbers. `last` holds the latest request of each type."""

    def __init__(self, prefab):
        by_class = {one["class"]: one for one in objects_in(prefab)}
        nodes = np.array(by_class["DecalRoad"]["nodes"])
        self.road, self.width_m = nodes[:, :2] @ [1, 1j], nodes[0, 3]
        self.waypoint = by_class["BeamNGWaypoint"]["name"]
        car = by_class["BeamNGVehicle"]
        self.vid, self.place = car["name"], complex(*car["position"][:2])
        # The rows are the vehicle's axes, and its y points backwards.
        self.forward = -complex(*car["rotationMatrix"][3:5])
        self.speed_mps = self.steering = self.pedal = 0.0
        self.last = {}

    def step(self, dt_s):
        if self.last.get("SetAiWaypoint", {}).get("target") == self.waypoint:
            self._let_ai_drive()
        elif control := self.last.get("Control"):
            self.steering, self.pedal = control["steering"], control["throttle"] - control["brake"]
        self.speed_mps = max(0, self.speed_mps + 5 * self.pedal * dt_s)
        curvature = np.tan(-self.steering * FULL_LOCK_RAD) / WHEELBASE_M
        self.forward *= np.exp(1j * curvature * self.speed_mps * dt_s)
        self.place += self.forward * self.speed_mps * dt_s

    def _let_ai_drive(self):
        i = min(abs(self.road - self.place).argmin() + 5, len(self.road) - 2)
        along = self.road[i + 1] - self.road[i]
        goal = (self.road[i] - 2.3j * along / abs(along) - self.place) / self.forward
        self.steering = -np.arctan2(2 * WHEELBASE_M * goal.imag, abs(goal) ** 2) / FULL_LOCK_RAD
        self.pedal = np.clip(self.last["SetAiSpeed"]["speed"] - self.speed_mps, -1, 1)

    def sensor(self, kind):
        if kind == "State":
            parts = {"pos": self.place, "dir": self.forward, "vel": self.forward * self.speed_mps}
            return {"state": {key: [z.real, z.imag, 0] for key, z in parts.items()}}
        return {
            "values": {
                "steering": -511 * self.steering,
                "steering_input": self.steering,
                "throttle_input": max(self.pedal, 0.0),
                "brake_input": max(-self.pedal, 0.0),
            }
        }

    def picture(self, old_client):
        """A grey road on green, for a level camera that looks ahead."""
        camera = self.last["OpenCamera"]
        (width, height), (left_m, back_m, up_m) = camera["size"], camera["pos"]
        focal = height / 2 / np.tan(np.radians(camera["fovY"]) / 2)
        down = (np.arange(height // 2)[:, None] + 0.5) / focal
        left = (width / 2 - 0.5 - np.arange(width)) / focal
        local = up_m / down * (1 + 1j * left) - back_m + 1j * left_m
        near = self.road[abs(self.road - self.place) < 45]
        away_m = abs((self.place + self.forward * local)[..., None] - near).min(-1)
        picture = np.full((height, width, 3), (60, 130, 50), np.uint8)
        picture[height // 2 :][away_m < self.width_m / 2] = 100
        if old_client:  # It expects four channels, upside down.
            picture = np.dstack([picture, np.full_like(picture[..., 0], 255)])[::-1, ::-1]
        return picture.tobytes()


class StandIn:
    """`fault(request)` may answer "hang", "crash" or "error" in place of the simulator."""

    def __init__(self):
        self.fault = lambda request: None
        self.worlds = []
        self._fps = None
        self._sockets = []
        self.port = self._listen()
        self._vehicle_port = self._listen()

    def close(self):
        for one in self._sockets:
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def _listen(self):
        server = socket.create_server(("127.0.0.1", 0))
        self._sockets.append(server)

        def accept():
            with contextlib.suppress(OSError):
                while peer := server.accept()[0]:
                    self._sockets.append(peer)
                    threading.Thread(target=self._serve, args=[peer], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        return server.getsockname()[1]

    def _serve(self, peer):
        with contextlib.suppress(OSError), peer.makefile("rb") as wire:
            while header := wire.read(4):
                request = msgpack.unpackb(wire.read(*struct.unpack("!I", header)))
                fault = self.fault(request)
                if fault == "crash":
                    peer.shutdown(socket.SHUT_RDWR)
                elif fault != "hang":
                    kind = ACKS.get(request["type"], request["type"])
                    reply = {"bngError": "out of memory"} if fault else self._answer(request)
                    replies = [{"type": kind, **(reply or {})}]
                    if "_id" in request:
                        replies[0]["_id"] = request["_id"]
                    elif "AdHoc" in kind:
                        replies.append({"type": f"Completed{kind}"})
                    for packed in map(msgpack.packb, replies):
                        peer.sendall(struct.pack("!I", len(packed)) + packed)

    def _answer(self, request):
        world = self.worlds[-1] if self.worlds else None
        if world:
            world.last[request["type"]] = request
        match request["type"]:
            case "Hello":
                return {"protocolVersion": request["protocolVersion"]}
            case "GetSystemInfo":
                return {"os": {"type": "linux"}, "tech": True}
            case "GetEnvironmentPaths":
                return {"home": "/beamng", "user": "/beamng/user/current"}
            case "CreateScenario":
                self.worlds.append(World(request["prefab"]))
                return {"result": "levels/scenario.json"}
            case "GetCurrentVehicles":
                return {"result": {world.vid: {"id": 1, "name": world.vid, "model": "etk800"}}}
            case "GetPlayerVehicleID":
                return {"id": 1, "vid": world.vid}
            case "StartVehicleConnection":
                return {"vid": request["vid"], "result": self._vehicle_port}
            case "SensorRequest":
                asked = request["sensors"].items()
                return {"data": {name: world.sensor(one["type"]) for name, one in asked}}
            case "SendAdHocRequestCamera" | "IsAdHocPollRequestReadyCamera":
                return {"data": 1}
            case "CollectAdHocPollRequestCamera":
                return {"data": {"colour": world.picture(old_client="_id" not in request)}}
            case "FPSLimit":
                self._fps = request["fps"]
            case "SetVelocity":
                world.speed_mps = request["velocity"]
            case "Step":
                for _ in range(request["count"]):
                    world.step(1 / self._fps)
            case kind if kind not in ACKS:
                return {"bngError": f"unknown request {kind}"}
        return None
