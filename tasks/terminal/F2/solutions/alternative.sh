# Pools all that the sources give, oldest first, and picks from the pool by checksum.
# It keeps its scraps in the workspace, and its notes beside the evidence.
mkdir salvage && cp records/manifest.tsv salvage && cp salvage/manifest.tsv records
chmod -R u+x share
# include: parts/desk.sh
desk <<'PYTHON' | tee records/restore.log
files, pool = damaged(), {digest(data): data for data in on_share().values()}
for entry in files.values():
    reads = [("offsite", "get", name) for name in entry.names]
    reads += [("vault", "cat", *place) for place in in_vault(entry)[::-1]] * 2
    scraps = []
    while reads and entry.digest not in pool:
        scraps.append(run(*reads.pop(0)))
        pool[digest(scraps[-1])] = scraps[-1]
    if entry.digest not in pool:
        tail = b"".join(run("offsite", "get", "--block", n, entry.names[-1]) for n in "1234")
        for n, scrap in enumerate(scraps):
            Path(f"salvage/{entry.digest}.{n}").write_bytes(scrap)
            pool[digest(scrap[:1024] + tail)] = scrap[:1024] + tail
restored, lost = restore(files, lambda entry: pool.get(entry.digest))
story.append("Each has the SHA-256 that the records give. No source has the whole of the rest.")
hand_in([f"/workspace/share/{path}" for path in restored[::-1]], [f"./share/{p}" for p in lost])
PYTHON
