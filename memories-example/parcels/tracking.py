"""Refreshes the status of parcels that are under way."""

from datetime import datetime

from parcels.carriers.client import CarrierClient


def refresh(db, client: CarrierClient, parcels):
    for parcel in parcels:
        parcel.status = client.track(parcel.id)
        parcel.checked_at = datetime.utcnow()
        db.commit()
