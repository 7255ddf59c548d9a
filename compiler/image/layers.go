package image

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// entry is a file, or a folder if its path ends in a slash.
type entry struct {
	path    string
	mode    int64
	owner   int
	content []byte
}

func folders(paths ...string) (entries []entry) {
	for _, path := range paths {
		entries = append(entries, entry{path: path + "/", mode: 0o755})
	}
	return entries
}

// layersOf gives two layers: the folders and files that all programs share, and the program itself. A base image brings
// its own /etc.
func layersOf(name, version string, binary []byte, fromScratch bool) ([]v1.Layer, error) {
	system := append(folders("/var", "/var/lib"), entry{path: Volume + "/", mode: 0o770, owner: User})
	if fromScratch {
		system = append(system, folders("/etc", "/etc/ssl", "/etc/ssl/certs")...)
		system = append(system,
			entry{path: Authorities, mode: 0o644, content: authorities()},
			entry{path: "/etc/passwd", mode: 0o644, content: fmt.Appendf(nil, "pipec:x:%d:%[1]d::%s:/sbin/nologin\n", User, Volume)},
			entry{path: "/etc/group", mode: 0o644, content: fmt.Appendf(nil, "pipec:x:%d:\n", User)},
			entry{path: "/tmp/", mode: 0o1777})
	}
	sbom, err := billOfMaterials(name, version, binary)
	if err != nil {
		return nil, err
	}
	shared, err := layer(system)
	if err != nil {
		return nil, err
	}
	program, err := layer(append(folders("/app"),
		entry{path: Program, mode: 0o755, content: binary},
		entry{path: "/app/sbom.spdx.json", mode: 0o644, content: sbom}))
	return []v1.Layer{shared, program}, err
}

// authorities leaves out the roots that are trusted only with a constraint, which a PEM file cannot hold.
func authorities() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

func layer(entries []entry) (v1.Layer, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, e := range entries {
		header := &tar.Header{Name: strings.TrimPrefix(e.path, "/"), Mode: e.mode, Uid: e.owner, Gid: e.owner, Size: int64(len(e.content))}
		err := w.WriteHeader(header)
		if err != nil {
			return nil, err
		}
		_, err = w.Write(e.content)
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	if err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil },
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressionLevel(gzip.DefaultCompression), tarball.WithCompressedCaching)
}
