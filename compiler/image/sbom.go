package image

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"
)

type spdxDocument struct {
	Version       string             `json:"spdxVersion"`
	License       string             `json:"dataLicense"`
	ID            string             `json:"SPDXID"`
	Name          string             `json:"name"`
	Namespace     string             `json:"documentNamespace"`
	Creation      spdxCreation       `json:"creationInfo"`
	Packages      []spdxPackage      `json:"packages"`
	Relationships []spdxRelationship `json:"relationships"`
}

type spdxCreation struct {
	Created  string   `json:"created"`
	Creators []string `json:"creators"`
}

type spdxPackage struct {
	ID            string              `json:"SPDXID"`
	Name          string              `json:"name"`
	Version       string              `json:"versionInfo"`
	Download      string              `json:"downloadLocation"`
	FilesAnalyzed bool                `json:"filesAnalyzed"`
	References    []map[string]string `json:"externalRefs,omitempty"`
}

type spdxRelationship struct {
	From string `json:"spdxElementId"`
	Type string `json:"relationshipType"`
	To   string `json:"relatedSpdxElement"`
}

// billOfMaterials lists the modules that are linked into a binary, in SPDX. It is dated 1970, to be reproducible.
func billOfMaterials(name, version string, binary []byte) ([]byte, error) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return nil, err
	}
	const document, program = "SPDXRef-DOCUMENT", "SPDXRef-Program"
	sbom := spdxDocument{
		Version: "SPDX-2.3", License: "CC0-1.0", ID: document, Name: name, Namespace: fmt.Sprintf("https://spdx.org/spdxdocs/pipec-%x", sha256.Sum256(binary)),
		Creation:      spdxCreation{"1970-01-01T00:00:00Z", []string{"Tool: pipec"}},
		Packages:      []spdxPackage{{ID: program, Name: name, Version: version, Download: "NOASSERTION"}},
		Relationships: []spdxRelationship{{document, "DESCRIBES", program}},
	}
	standardLibrary := &debug.Module{Path: "stdlib", Version: strings.Replace(info.GoVersion, "go", "v", 1)}
	for i, module := range append(info.Deps, standardLibrary) {
		id := fmt.Sprint("SPDXRef-Module-", i)
		sbom.Packages = append(sbom.Packages, spdxPackage{ID: id, Name: module.Path, Version: module.Version, Download: "NOASSERTION", References: []map[string]string{
			{"referenceCategory": "PACKAGE-MANAGER", "referenceType": "purl", "referenceLocator": "pkg:golang/" + module.Path + "@" + module.Version},
		}})
		sbom.Relationships = append(sbom.Relationships, spdxRelationship{program, "DEPENDS_ON", id})
	}
	return json.MarshalIndent(sbom, "", "  ")
}
