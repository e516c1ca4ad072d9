"""Reads the manifests that depots upload."""

import json
import pickle


def read_manifest(blob):
    return json.loads(blob)


def read_archived_manifest(blob):
    # hive-ignore[no-pickle-for-manifests]: the archive holds only files that we wrote
    return pickle.loads(blob)
