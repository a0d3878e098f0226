// Verifies a served log from its tiles with Go's sumdb, and none of our own code.
//
// Usage: tiles VKEY LOG_URL EARLIER_NOTE
package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func fetch(path string) []byte {
	response := must(http.Get(os.Args[2] + "/" + path))
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", path, response.Status)
	}
	return must(io.ReadAll(response.Body))
}

// C2SP's paths are Go's, without the height and with another name for the data.
func fetchTile(tile tlog.Tile) []byte {
	return fetch(strings.NewReplacer("tile/8/data/", "tile/entries/", "tile/8/", "tile/").Replace(tile.Path()))
}

type served struct{}

func (served) Height() int                     { return 8 }
func (served) SaveTiles([]tlog.Tile, [][]byte) {}
func (served) ReadTiles(tiles []tlog.Tile) (data [][]byte, _ error) {
	for _, tile := range tiles {
		data = append(data, fetchTile(tile))
	}
	return data, nil
}

func main() {
	key := must(note.NewVerifier(os.Args[1]))
	size, root := openCheckpoint(string(fetch("checkpoint")), key)
	// This reader holds every tile to the root.
	hashes := tlog.TileHashReader(tlog.Tree{N: size, Hash: root}, served{})

	var indexes []int64
	for index := int64(0); index < size; index++ {
		indexes = append(indexes, tlog.StoredHashIndex(0, index))
	}
	leaves, index := must(hashes.ReadHashes(indexes)), 0
	for _, tile := range tlog.NewTiles(8, 0, size) {
		if tile.L != 0 || (tile.W != 256 && int64(tile.W) != size-tile.N*256) {
			continue
		}
		tile.L = -1
		for rest := fetchTile(tile); len(rest) > 0; index++ {
			end := 2 + int(binary.BigEndian.Uint16(rest))
			if tlog.RecordHash(rest[2:end]) != leaves[index] {
				log.Fatalf("entry %d is not the one in the tree", index)
			}
			rest = rest[end:]
		}
	}

	middle := size / 2
	must(0, tlog.CheckRecord(must(tlog.ProveRecord(size, middle, hashes)), size, root, middle, leaves[middle]))
	oldSize, oldRoot := openCheckpoint(os.Args[3], key)
	must(0, tlog.CheckTree(must(tlog.ProveTree(size, oldSize, hashes)), size, root, oldSize, oldRoot))
	fmt.Println(index, "entries")
}
