package image

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/pipec-dev/pipec/compiler/model"
)

func access(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)}
}

// oneLine gives a registry's error on one short line, since it may quote a whole HTML page. It gives nil for nil.
func oneLine(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %.400s", what, strings.Join(strings.Fields(err.Error()), " "))
}

// Publish builds the image, and pushes it or writes it to a folder, or both. It gives the image's place with its digest.
func Publish(ctx context.Context, spec *model.Spec, source []byte, options Options) (location string, err error) {
	// The destinations are checked first, so that a wrong one shows before the wait for the build.
	reference, err := pushTarget(options.Push)
	err = errors.Join(oneLine("cannot push to "+options.Push, err), checkFolder(options.Folder))
	if err != nil {
		return "", err
	}
	images, err := index(ctx, spec, source, options)
	if err != nil {
		return "", err
	}
	digest, err := images.Digest()
	if err != nil {
		return "", err
	}
	location = options.Folder + "@" + digest.String()
	if reference != nil {
		options.Progress("pushing")
		err = remote.WriteIndex(reference, images, access(ctx)...)
		if err != nil {
			return "", oneLine("cannot push to "+options.Push, err)
		}
		location = reference.Context().Digest(digest.String()).Name()
	}
	if options.Folder != "" {
		err = writeLayout(filepath.Clean(options.Folder), images)
	}
	return location, err
}

// pushTarget parses a reference, and checks that the credentials allow a push to it. It gives nil for the empty text.
func pushTarget(text string) (name.Reference, error) {
	if text == "" {
		return nil, nil
	}
	reference, err := name.ParseReference(text)
	if err != nil {
		return nil, err
	}
	return reference, remote.CheckPushPermission(reference, authn.DefaultKeychain, remote.DefaultTransport)
}

// checkFolder refuses a folder that has files, unless it is an earlier layout, which may be replaced.
func checkFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if os.IsNotExist(err) {
		return nil
	}
	if err != nil || len(entries) == 0 {
		return err
	}
	_, err = os.Stat(filepath.Join(folder, "oci-layout"))
	if err != nil {
		return fmt.Errorf("%s is neither empty nor an OCI layout: choose another folder", folder)
	}
	return nil
}

// writeLayout makes the folder appear whole or not at all.
func writeLayout(folder string, images v1.ImageIndex) error {
	err := os.MkdirAll(filepath.Dir(folder), 0o777)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(folder), ".pipec-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path, err := layout.Write(filepath.Join(scratch, "new"), empty.Index)
	if err == nil {
		err = path.AppendIndex(images, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": "latest"}))
	}
	if err != nil {
		return err
	}
	err = os.Rename(folder, filepath.Join(scratch, "old"))
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	return os.Rename(string(path), folder)
}
