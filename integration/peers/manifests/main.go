// Command manifests decodes the YAML on stdin strictly into Kubernetes' own types, and prints their kinds.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	apps "k8s.io/api/apps/v1"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

func main() {
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(apps.AddToScheme, batch.AddToScheme, core.AddToScheme, rbac.AddToScheme)
	err := groups.AddToScheme(scheme)
	if err != nil {
		log.Fatal(err)
	}
	text, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		if !strings.Contains(document, "kind:") {
			continue
		}
		_, kind, err := decoder.Decode([]byte(document), nil, nil)
		if err != nil {
			log.Fatalf("%v in:\n%s", err, document)
		}
		fmt.Println(kind.Kind)
	}
}
