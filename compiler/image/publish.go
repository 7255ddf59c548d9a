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

func oneLine(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %.400s", what, strings.Join(strings.Fields(err.Error()), " "))
}

// Publish builds the image, and writes or pushes it. It gives its place, with its digest.
func Publish(ctx context.Context, spec *model.Spec, source []byte, options Options) (location string, err error) {
	var reference name.Reference
	if options.Push != "" {
		// A wrong address or credential shows before the wait for the build.
		reference, err = name.ParseReference(options.Push)
		if err == nil {
			err = remote.CheckPushPermission(reference, authn.DefaultKeychain, remote.DefaultTransport)
		}
	}
	if err := errors.Join(oneLine("cannot push to "+options.Push, err), checkFolder(options.Folder)); err != nil {
		return "", err
	}
	images, err := index(ctx, spec, source, options)
	if err != nil {
		return "", err
	}
	digest, err := images.Digest()
	location = options.Folder + "@" + digest.String()
	if err == nil && reference != nil {
		options.Progress("pushing")
		location = reference.Context().Digest(digest.String()).Name()
		err = oneLine("cannot push to "+options.Push, remote.WriteIndex(reference, images, access(ctx)...))
	}
	if err == nil && options.Folder != "" {
		err = writeLayout(filepath.Clean(options.Folder), images)
	}
	return location, err
}

// checkFolder allows only an earlier layout to be replaced.
func checkFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if _, notLayout := os.Stat(filepath.Join(folder, "oci-layout")); len(entries) > 0 && notLayout != nil {
		return fmt.Errorf("%s is neither empty nor an OCI layout: choose another folder", folder)
	} else if os.IsNotExist(err) {
		return nil
	}
	return err
}

// writeLayout makes the folder appear whole or not at all.
func writeLayout(folder string, images v1.ImageIndex) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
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
	if err := os.Rename(folder, filepath.Join(scratch, "old")); err != nil && !os.IsNotExist(err) {
		return err
	}
	return os.Rename(string(path), folder)
}
