package kube

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/image"
)

const (
	// filesFolder is where the Secret for certificates and tables is mounted.
	filesFolder = "/etc/pipec"
	// tokenFolder is where Kubernetes mounts a service account's token.
	tokenFolder = "/var/run/secrets/kubernetes.io/serviceaccount"
)

// devices can be written whatever the root's mode.
var devices = []string{"/dev/null", "/dev/stdout", "/dev/stderr"}

// mount is a volume at a folder of the pod. If its object is zero, it is the replica's own volume, or the SubPath in
// that.
type mount struct {
	object
	// Volume is the volume's name in the pod.
	Volume, Folder, SubPath string
	// Keys, if there are any, are the only ones of the object that become files.
	Keys []string
	// IsOptional lets the pod start without the object.
	IsOptional bool
	// isRepeat says that an earlier mount has the same volume.
	isRepeat bool
}

// IsReadOnly is true for a node's logs, and for a Secret or a ConfigMap, which holds files but no folders.
func (m mount) IsReadOnly() bool {
	return m.Kind == secret || m.Kind == configMap || m.Kind == hostFolder
}

// NeedsVolume reports whether the pod must list a volume for this mount.
func (m mount) NeedsVolume() bool { return m.Kind != "" && !m.isRepeat }

// isWithin reports whether a clean path is the folder, or lies below it.
func isWithin(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}

// mountsFor gives the workload's mounts, and reports the files that they do not provide for.
func (w *workload) mountsFor(files []file, diags *diag.List) []mount {
	mounts := w.plannedMounts()
	for _, f := range files {
		f.path = cmp.Or(w.values[f.variable], f.path)
		if f.path == "" {
			warnOfUnknownPath(f, diags)
			continue
		}
		holder := holderOf(mounts, f.folder())
		if f.use == written {
			w.checkWrite(f, holder, diags)
		} else {
			w.checkRead(f, holder, diags)
		}
	}
	return mounts
}

func (w *workload) plannedMounts() []mount {
	mounts := []mount{{Volume: "state", Folder: image.Volume}}
	if !slices.ContainsFunc(w.userMounts, func(m mount) bool { return m.Folder == filesFolder }) {
		mounts = append(mounts, mount{object: object{secret, w.App + "-files"}, Volume: "files", Folder: filesFolder, IsOptional: true})
	}
	if w.SecretFiles != nil {
		// An object of --env-from may hold the secrets instead, and the program prefers a variable to a file.
		mounts = append(mounts, mount{object: object{secret, w.App}, Volume: "secrets", Folder: secretsFolder, Keys: w.SecretFiles, IsOptional: w.EnvObjects != nil})
	}
	if w.Daemon != nil {
		for i, folder := range w.Daemon.logFolders {
			mounts = append(mounts, mount{object: object{hostFolder, folder}, Volume: fmt.Sprint("logs-", i+1), Folder: folder})
		}
	}
	// A pod that lists one claim twice never starts, so mounts of one object share a volume.
	volumes := map[object]string{{}: "state"}
	for i, m := range w.userMounts {
		if m.Kind == hostFolder && (w.Daemon == nil || slices.Contains(w.Daemon.logFolders, m.Folder)) {
			continue // only a DaemonSet belongs to a node, and it has its sources' folders anyway
		}
		m.Volume, m.isRepeat = volumes[m.object]
		if !m.isRepeat {
			m.Volume = fmt.Sprint("mount-", i+1)
			volumes[m.object] = m.Volume
		}
		mounts = append(mounts, m)
	}
	return mounts
}

// absolute gives the file's path in the pod, whose working folder is the replica's volume.
func (f file) absolute() string {
	if path.IsAbs(f.path) {
		return path.Clean(f.path)
	}
	return path.Join(image.Volume, f.path)
}

// folder gives the folder that holds the file.
func (f file) folder() string {
	if f.isFolder {
		return f.absolute()
	}
	return path.Dir(f.absolute())
}

// fixedFolder gives the part of the file's folder that no expression or glob changes.
func (f file) fixedFolder() string {
	folder := f.folder()
	for strings.ContainsAny(folder, "*?[{") {
		folder = path.Dir(folder)
	}
	return folder
}

// holderOf gives the innermost mount that has the folder, or nil if that is on the image's root.
func holderOf(mounts []mount, folder string) (holder *mount) {
	for i, m := range mounts {
		if isWithin(folder, m.Folder) && (holder == nil || len(m.Folder) > len(holder.Folder)) {
			holder = &mounts[i]
		}
	}
	return holder
}

func warnOfUnknownPath(f file, diags *diag.List) {
	if f.use != written {
		return
	}
	warning := warnf(diags, f.pos, "%s writes where %s says, and a pod can write only to its volumes", f.owner, f.variable)
	warning.Help = fmt.Sprintf("give it a relative path or one under %s; pass --env %s=PATH to have that checked", image.Volume, f.variable)
}

func (w *workload) checkWrite(f file, holder *mount, diags *diag.List) {
	switch {
	case !f.isFolder && slices.Contains(devices, f.absolute()):
	case holder == nil || holder.IsReadOnly():
		mistake := diags.Errorf(diag.Schema, f.pos, "%s cannot write to %q, which is read-only in a pod", f.owner, f.absolute())
		mistake.Help = f.remedy(fmt.Sprintf("a path under %s, the replica's volume, where relative paths start", image.Volume))
		if holder == nil && canMount(f.fixedFolder()) {
			mistake.Help += fmt.Sprintf("\nor pass --mount %s to keep that folder on the same volume, or --mount %[1]s=claim/NAME for another", f.fixedFolder())
		}
	case holder.Kind == claim && (w.Replicas > 1 || w.Daemon != nil):
		warning := warnf(diags, f.pos, "%s writes to the same files from each replica, since they share the claim %q", f.owner, holder.Name)
		warning.Help = fmt.Sprintf("pass --mount %s, with no claim, to give each replica its own", holder.Folder)
	}
}

// checkRead only warns, since an image with another base may have the file.
func (w *workload) checkRead(f file, holder *mount, diags *diag.List) {
	isDecided := f.variable == "" || w.values[f.variable] != ""
	switch {
	case f.absolute() == image.Authorities, w.MountsToken() && f.folder() == tokenFolder:
	case holder != nil && (holder.Kind == claim || holder.Kind == hostFolder):
	case holder != nil && holder.IsReadOnly() && f.folder() == holder.Folder:
		// The file is needed, so the mount becomes required: a pod that waits for its Secret is easier to diagnose than
		// a program that exits.
		holder.IsOptional = holder.IsOptional && !isDecided
	case holder != nil && !holder.IsReadOnly() && f.use == collected && path.IsAbs(f.path):
		// A source that names the replica's volume reads what the program itself has kept there.
	default:
		warning := warnf(diags, f.pos, "%s reads %q, and nothing puts that into the pod", f.owner, f.absolute())
		folder := f.fixedFolder()
		switch {
		case f.use == loaded && holder == nil && canMount(folder):
			warning.Help = fmt.Sprintf("pass --mount %s=secret/NAME, unless the image has the file", folder)
		case f.use == loaded:
			warning.Help = f.remedy(fmt.Sprintf("the path %s/%s, and put the file into the Secret %s-files", filesFolder, path.Base(f.path), w.App))
		case holder == nil && canMount(folder):
			warning.Help = fmt.Sprintf("pass --mount %s=claim/NAME", folder)
		default:
			warning.Help = f.remedy("a path in a folder such as /logs, and pass --mount /logs=claim/NAME")
		}
	}
}

// remedy gives the advice to use a better path: in the spec, or with --env if the path comes from a variable.
func (f file) remedy(better string) string {
	if f.variable != "" {
		return fmt.Sprintf("with --env %s=PATH, give it %s", f.variable, better)
	}
	return "give it " + better
}

// canMount reports whether --mount would take the folder.
func canMount(folder string) bool {
	trial := settings{Options: Options{Mount: []string{folder}}}
	return trial.parseMounts() == nil
}
