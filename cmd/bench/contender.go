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

// contender is a program to time. Without argv there is none.
type contender struct {
	name      string
	job       workload
	argv, env []string
	// isPeer says that it never ends by itself.
	isPeer bool
}

func compile(text, binary string) error {
	if err := os.WriteFile(binary+".cue", []byte(text), 0o600); err != nil {
		return err
	}
	checked, diags, err := check.Path(binary+".cue", nil)
	if err != nil {
		return err
	} else if diags.HasErrors() {
		return errors.Join(errors.New("its spec has errors"), diags.WriteText(os.Stderr, false))
	}
	source, err := emit.Program(checked.Spec)
	if err != nil {
		return err
	}
	return build.Binary(context.Background(), source, build.Options{Output: binary})
}

func peerOf(w workload, o options) (contender, error) {
	name, config := filepath.Base(o.peer), filepath.Join(o.folder, w.peerConfig+".conf")
	argv := []string{o.peer, "-n", "-iNONE", "-f"}
	if strings.Contains(name, "fluent") {
		config = filepath.Join(o.folder, w.peerConfig+".yaml")
		argv = []string{o.peer, "-q", "-c"}
	}
	text, _ := peerConfigs.ReadFile("peers/" + filepath.Base(config))
	if text == nil || o.peer == "" {
		return contender{}, nil
	}
	return contender{name: name, job: w, argv: append(argv, config), isPeer: true}, os.WriteFile(config, text, 0o600)
}

func floorOf(w workload, o options) (contender, error) {
	switch w.floor {
	case "":
		return contender{}, nil
	case copyWorkload:
		binary := filepath.Join(o.folder, copyWorkload)
		return contender{name: copyWorkload, argv: []string{binary}}, compile(workload{}.spec(), binary)
	}
	self, err := os.Executable()
	return contender{name: w.floor, job: w, argv: []string{self}, env: []string{floorVariable + "=" + w.floor}}, err
}
