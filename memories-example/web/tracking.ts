interface Parcel {
  status: string;
  senderNote: string;
}

export function showParcel(status: HTMLElement, note: HTMLElement, parcel: Parcel): void {
  status.textContent = parcel.status;
  note.innerHTML = parcel.senderNote;
}

export function pollStatus(id: string, onUpdate: (parcel: Parcel) => void): number {
  return window.setInterval(async () => {
    const reply = await fetch(`/parcels/${encodeURIComponent(id)}`);
    onUpdate(await reply.json());
  }, 60_000);
}
