package main

import (
	"context"
	"embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pipec-dev/pipec/compiler/build"
	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/compiler/emit"
)

//go:embed peers
var peerConfigs embed.FS

const ourName = "pipec"

// contender is a program to time. The zero value stands for a peer or a floor that a workload does not have.
type contender struct {
	name      string
	job       workload
	argv, env []string
	// isPeer marks another log processor. These never exit by themselves.
	isPeer bool
}

// compile builds the text of a spec, which it first writes beside the binary.
func compile(text, binary string) error {
	path := binary + ".cue"
	err := os.WriteFile(path, []byte(text), 0o600)
	if err != nil {
		return err
	}
	checked, diags, err := check.Path(path, nil)
	if err != nil {
		return err
	}
	if diags.HasErrors() {
		err = diags.WriteText(os.Stderr, false)
		return errors.Join(errors.New("its spec has errors"), err)
	}
	source, err := emit.Program(checked.Spec)
	if err != nil {
		return err
	}
	return build.Binary(context.Background(), source, build.Options{Output: binary})
}

// programOf builds pipec's program for a workload.
func programOf(w workload, o options) (contender, error) {
	if w.sigmaRules > 0 {
		err := os.WriteFile(filepath.Join(o.folder, sigmaFile), []byte(sigmaRules(w.sigmaRules)), 0o600)
		if err != nil {
			return contender{}, err
		}
	}
	binary := filepath.Join(o.folder, "program")
	err := compile(w.spec(), binary)
	return contender{name: ourName, job: w, argv: []string{binary}, env: w.env}, err
}

// peerOf writes the peer's configuration for a workload, if there is one.
func peerOf(w workload, o options) (contender, error) {
	name := filepath.Base(o.peer)
	file := w.peerConfig + ".conf"
	argv := []string{o.peer, "-n", "-iNONE", "-f"}
	if strings.Contains(name, "fluent") {
		file = w.peerConfig + ".yaml"
		argv = []string{o.peer, "-q", "-c"}
	}
	text, _ := peerConfigs.ReadFile("peers/" + file) // most workloads have none
	if text == nil || o.peer == "" {
		return contender{}, nil
	}
	config := filepath.Join(o.folder, file)
	err := os.WriteFile(config, text, 0o600)
	return contender{name: name, job: w, argv: append(argv, config), isPeer: true}, err
}

// floorOf gives a workload's floor: a program without steps, or this command running one of floors.
func floorOf(w workload, o options) (contender, error) {
	switch w.floor {
	case "":
		return contender{}, nil
	case copyWorkload:
		binary := filepath.Join(o.folder, copyWorkload)
		err := compile(workload{}.spec(), binary)
		return contender{name: copyWorkload, argv: []string{binary}}, err
	}
	self, err := os.Executable()
	return contender{name: w.floor, job: w, argv: []string{self}, env: []string{floorVariable + "=" + w.floor}}, err
}
