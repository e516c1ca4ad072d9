"""Talks to the carriers' tracking APIs."""

import requests


class CarrierClient:
    def __init__(self, base_url):
        self.base_url = base_url

    def track(self, parcel_id):
        reply = requests.get(f"{self.base_url}/parcels/{parcel_id}", timeout=5)
        return reply.json()["status"]

    def label(self, parcel_id):
        reply = requests.get(f"{self.base_url}/labels/{parcel_id}")
        return reply.content
