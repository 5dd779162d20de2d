"""A client that holds every exchange against the server's own OpenAPI document."""

import jsonschema

METHODS = ("get", "put", "post", "delete", "patch")


def closed(schema):
    """The document lets responses grow; the server must still send no member that it does not name."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    result = {key: closed(value) for key, value in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        result.setdefault("additionalProperties", False)
    return result


class CheckedClient:
    def __init__(self, client):
        self.client = client
        self.document = closed(client.get("/openapi.json"))
        self.resolver = jsonschema.RefResolver.from_schema(self.document)
        self.operations = {item[method]["operationId"]: (method.upper(), path, item[method])
                           for path, item in self.document["paths"].items() for method in METHODS if method in item}
        self.exercised = set()

    def resolved(self, item):
        return self.resolver.resolve(item["$ref"])[1] if "$ref" in item else item

    def validate(self, value, schema):
        jsonschema.Draft202012Validator(schema, resolver=self.resolver).validate(value)

    def validate_request(self, operation_id, body):
        self.validate(body, self.operations[operation_id][2]["requestBody"]["content"]["application/json"]["schema"])

    def call(self, operation_id, status, name="", body=None, query="", headers=None):
        method, path, operation = self.operations[operation_id]
        if body is not None and status != 400:
            self.validate_request(operation_id, body)
        reply = self.client.send(method, path.replace("{name}", name) + (query and "?" + query), body, headers)
        assert reply.status == status, f"{operation_id}: {reply.text}"

        response = self.resolved(operation["responses"][str(status)])
        for header, rule in response.get("headers", {}).items():
            rule = self.resolved(rule)
            if rule.get("required") or header in reply.headers:
                self.validate(reply.headers[header], rule["schema"])
        if "content" in response:
            kind = reply.headers.get_content_type()
            self.validate(reply.json() if kind.endswith("json") else reply.text, response["content"][kind]["schema"])
        else:
            assert reply.text == ""
        self.exercised.add((operation_id, status))
        return reply

    def documented(self):
        return {(operation_id, int(status)) for operation_id, (_, _, operation) in self.operations.items()
                for status in operation["responses"] if status != "default"}
