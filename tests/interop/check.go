// Checks our checkpoints and proofs with Go's sumdb, and none of our own code.
//
// Usage: check VKEY RECEIPT_FILE EARLIER_NOTE CONSISTENCY_PROOF
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type proved struct {
	Proof string
	Entry []byte
}

func parseHashes(lines []string) (hashes []tlog.Hash) {
	for _, line := range lines {
		hashes = append(hashes, must(tlog.ParseHash(line)))
	}
	return hashes
}

func main() {
	key := must(note.NewVerifier(os.Args[1]))
	var file struct {
		Log struct {
			Grants  []proved
			Receipt proved
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile(os.Args[2])), &file))

	var size int64
	var root tlog.Hash
	entries := append(file.Log.Grants, file.Log.Receipt)
	for _, entry := range entries {
		head, signed, _ := strings.Cut(entry.Proof, "\n\n")
		lines := strings.Split(head, "\n")
		index := must(strconv.ParseInt(strings.TrimPrefix(lines[1], "index "), 10, 64))
		size, root = openCheckpoint(signed, key)
		must(0, tlog.CheckRecord(parseHashes(lines[2:]), size, root, index, tlog.RecordHash(entry.Entry)))
	}
	oldSize, oldRoot := openCheckpoint(os.Args[3], key)
	must(0, tlog.CheckTree(parseHashes(strings.Fields(os.Args[4])), size, root, oldSize, oldRoot))
	fmt.Println(len(entries), "entries")
}
