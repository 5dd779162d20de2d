"""Smart plugs, as their protocols are documented. Each wants its password, and draws WATTS on channel 1."""

import base64
import hashlib
import json
import re
from urllib.parse import parse_qs, urlsplit

PASSWORD = "s3cr&t pass"
WATTS = 7.25


def target_of(request):
    parts = urlsplit(request.path)
    return parts.path, {name: values[0] for name, values in parse_qs(parts.query).items()}


def shelly_gen1(request):
    if request.path == "/shelly":
        return 200, json.dumps({"type": "SHSW-25", "auth": True, "num_meters": 2})
    if request.headers["Authorization"] != "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode():
        return 401, "401 Unauthorized", {"WWW-Authenticate": 'Basic realm="shelly"'}
    if request.path != "/status":
        return 404, "Not Found"
    return 200, json.dumps({"meters": [{"power": 99, "is_valid": True}, {"power": WATTS, "is_valid": True}]})


def has_digest(request, realm, nonce):
    """RFC 7616, with SHA-256."""
    def digest(*parts):
        return hashlib.sha256(":".join(parts).encode()).hexdigest()

    scheme, _, rest = request.headers.get("Authorization", "").partition(" ")
    given = {name: quoted or bare for name, quoted, bare in re.findall(r'(\w+)=(?:"([^"]*)"|([^, ]+))', rest)}
    return scheme == "Digest" and given["uri"] == request.path and given["response"] == digest(
        digest("admin", realm, PASSWORD), nonce, given["nc"], given["cnonce"], "auth", digest("GET", request.path))


def shelly_gen2(request, component="Switch"):
    if request.path == "/shelly":
        return 200, json.dumps({"id": "shellypro2pm-a8032ab12345", "gen": 2, "auth_en": True})
    realm, nonce = "shellypro2pm-a8032ab12345", "60dc59c6"
    if not has_digest(request, realm, nonce):
        challenge = f'Digest qop="auth", realm="{realm}", nonce="{nonce}", algorithm=SHA-256'
        return 401, "unauthorized", {"WWW-Authenticate": challenge}
    if target_of(request) != (f"/rpc/{component}.GetStatus", {"id": "1"}):
        return 404, json.dumps({"code": 404, "message": "No handler"})
    return 200, json.dumps({"id": 1, "apower": WATTS, "voltage": 230.1, "aenergy": {"total": 11.679}})


def shelly_gen2_without_relay(request):
    return shelly_gen2(request, "PM1")


def tasmota(request, refusal=401):
    if target_of(request) != ("/cm", {"cmnd": "Status 10", "user": "admin", "password": PASSWORD}):
        return refusal, json.dumps({"WARNING": "Need user=<username>&password=<password>"})
    return 200, json.dumps({"StatusSNS": {"ENERGY": {"Total": 3.1, "Power": [99, WATTS], "Voltage": 230}}})


def older_tasmota(request):
    return tasmota(request, 200)


def meross(request):
    message = json.loads(request.body)
    header = message["header"]
    sign = hashlib.md5(f"{header['messageId']}{PASSWORD}{header['timestamp']}".encode()).hexdigest()
    if header["sign"] != sign:
        return 200, json.dumps({"header": {**header, "method": "ERROR"},
                                "payload": {"error": {"code": 5001, "detail": "sign error"}}})
    asked = (request.command, request.path, header["namespace"], header["method"], message["payload"])
    if asked != ("POST", "/config", "Appliance.Control.Electricity", "GET", {"electricity": {"channel": 1}}):
        return 404, ""
    electricity = {"channel": 1, "current": 32, "voltage": 2301, "power": int(WATTS * 1000)}
    return 200, json.dumps({"header": {**header, "method": "GETACK"}, "payload": {"electricity": electricity}})
