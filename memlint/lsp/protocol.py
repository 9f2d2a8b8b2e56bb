"""What the specification asks of a server and pygls leaves out."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCRequest


class Protocol(LanguageServerProtocol):
    """Every request gets a reply, and a message that has been handled is forgotten."""

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def handle_message(self, message: RPCMessage) -> None:
        if isinstance(message, RPCRequest) and (refusal := self._refusal(message)):
            self._send_response(message.id, error=refusal)
            return
        super().handle_message(message)
        # pygls keeps a future for each notification that it has a handler of its own for, and so for each keystroke.
        for key, future in list(self._request_futures.items()):
            if future.done():
                del self._request_futures[key]

    def _refusal(self, request: RPCRequest) -> types.ResponseError | None:
        if request.jsonrpc != self.VERSION:
            return JsonRpcInvalidRequest(f"only JSON-RPC {self.VERSION} is spoken here").to_response_error()
        if self._shutdown:
            return JsonRpcInvalidRequest("the server has been shut down").to_response_error()
        if self._workspace is None and request.method != types.INITIALIZE:
            return types.ResponseError(types.ErrorCodes.ServerNotInitialized, "`initialize` must come first")
        return None
