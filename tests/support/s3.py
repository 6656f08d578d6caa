"""A throwaway S3 server: SeaweedFS, on 127.0.0.1 alone."""

import json
import os
import shutil
import subprocess
from contextlib import suppress

import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from .mysql import free_port
from .runner import ROOT, wait_until

BUCKET, KEY, SECRET = "pictures", "crawler", "s3-secret-of-the-test"
_PORTS = [
    f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
]


def server_program():
    return shutil.which("weed", path=f"{os.environ['PATH']}{os.pathsep}{ROOT / '.tools' / 'bin'}")


def whats_missing():
    return None if server_program() else "SeaweedFS's weed is not installed: see .ci/run"


class Server:
    def __init__(self, folder):
        self._folder = folder
        self._ports = {flag: free_port() for flag in _PORTS}
        endpoint = f"http://127.0.0.1:{self._ports['-s3.port']}"
        self.environment = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "1",
        }
        user = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
        identities = {"identities": [user | {"actions": ["Admin", "Read", "List", "Write"]}]}
        (folder / "s3.json").write_text(json.dumps(identities))
        self._client = botocore.session.get_session().create_client(
            "s3",
            "us-east-1",
            endpoint_url=endpoint,
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
            config=Config(proxies={}, retries={"total_max_attempts": 1}),
        )
        self.start()

    def start(self):
        command = [server_program(), "server", "-s3", "-dir=.", "-s3.config=s3.json"]
        command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
        command += ["-master.volumeSizeLimitMB=16", "-volume.max=30", "-volume.minFreeSpace=0"]
        command += ["-s3.port.iceberg=0", "-master.raftHashicorp", "-master.electionTimeout=1s"]
        command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
        command += [f"{flag}={port}" for flag, port in self._ports.items()]
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        wait_until(self._takes_objects)

    def _takes_objects(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        with suppress(BotoCoreError, ClientError):
            self._client.create_bucket(Bucket=BUCKET)
        # Too large to be kept with the metadata, so a volume has to be ready.
        with suppress(BotoCoreError, ClientError):
            return self._client.put_object(Bucket=BUCKET, Key="ready", Body=bytes(2**20))

    def kill(self):
        self._process.kill()
        self._process.wait()

    def read(self, key):
        """An object's media type and bytes."""
        found = self._client.get_object(Bucket=BUCKET, Key=key)
        return found["ContentType"], found["Body"].read()
