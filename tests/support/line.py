"""A phone's line to the web view: a proxy on loopback that a test can stall, cut and slow down."""

import socket
import threading
import time
from contextlib import contextmanager, suppress
from queue import SimpleQueue


class Line:
    """Passes bytes between its own `url` and the port `target`, which may be set later."""

    def __init__(self, target=0, tls=None):
        self.target, self._tls = target, tls
        self.delay = 0.0  # seconds, each way
        self._flows = {"up": threading.Event(), "down": threading.Event()}
        self._is_cut, self._sockets = False, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._listener.getsockname()[1]}"
        self.mend()
        _in_background(self._accept)

    def stall(self, *ways):
        """Holds all bytes until `mend`, closing nothing. "up" is from the phone, "down" to it."""
        for way in ways or self._flows:
            self._flows[way].clear()

    def drop(self):
        """Closes every connection. What was on its way is lost, and new connections work."""
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            _hang_up(each)

    def cut(self):
        """Like `drop`, but new connections fail too, until `mend`."""
        self._is_cut = True
        self.drop()

    def mend(self):
        self._is_cut, self.delay = False, 0.0
        for flow in self._flows.values():
            flow.set()

    @contextmanager
    def stalled(self, *ways):
        self.stall(*ways)
        try:
            yield
        finally:
            self.mend()

    def close(self):
        _hang_up(self._listener)
        self.drop()
        self.mend()

    def _accept(self):
        with suppress(OSError):
            while True:
                _in_background(self._join, self._listener.accept()[0])

    def _join(self, phone):
        try:
            phone.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                phone = self._tls.wrap_socket(phone, server_side=True)
            desk = socket.create_connection(("127.0.0.1", self.target))
            desk.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        except OSError:
            _hang_up(phone)
            return
        self._sockets += [phone, desk]
        if self._is_cut:
            self.drop()
        for source, sink, way in ((phone, desk, "up"), (desk, phone, "down")):
            on_its_way = SimpleQueue()
            _in_background(self._read, source, on_its_way)
            _in_background(self._write, sink, on_its_way, self._flows[way])

    def _read(self, source, on_its_way):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                on_its_way.put((time.monotonic() + self.delay, data))
        on_its_way.put((0, b""))

    def _write(self, sink, on_its_way, flow):
        with suppress(OSError):
            while True:
                due, data = on_its_way.get()
                time.sleep(max(0, due - time.monotonic()))
                flow.wait()
                if not data:
                    break
                sink.sendall(data)
        _hang_up(sink)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)  # which wakes a thread that waits on it
    connection.close()


def _in_background(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()
