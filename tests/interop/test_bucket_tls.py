"""An S3 endpoint on loopback whose certificate is from a private authority."""

import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class Denial(BaseHTTPRequestHandler):
    def do_GET(self):
        body = b"<Error><Code>SeenOverTls</Code></Error>"
        self.send_response(403)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()


def test_aws_ca_bundle_is_trusted(tracezoom, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=s3 -addext subjectAltName=IP:127.0.0.1"
    words = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(words, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), Denial) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {
            "HOME": str(tmp_path),
            "AWS_ACCESS_KEY_ID": "id",
            "AWS_ENDPOINT_URL_S3": f"https://127.0.0.1:{server.server_port}",
        }

        def complaint(**more):
            return tracezoom.run("info", "s3://bucket/t.json", status=1, env=env | more).stderr

        try:
            assert "certificate" in complaint()
            assert "SeenOverTls" in complaint(AWS_CA_BUNDLE=str(certificate))
            (tmp_path / "config").write_text(f"[default]\nca_bundle = {certificate}\n")
            assert "SeenOverTls" in complaint(AWS_CONFIG_FILE=str(tmp_path / "config"))
        finally:
            server.shutdown()
