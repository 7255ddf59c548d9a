package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/compiler/kube"
)

func k8sCommand() *cobra.Command {
	var options kube.Options
	cmd := &cobra.Command{
		Use: "k8s SPEC --image REF", Short: "Print Kubernetes manifests",
		Example: "  pipec k8s . --image \"$(pipec build . --push registry.example/siem)\" | kubectl apply -f -",
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Image, "image", "", "the `reference` of the spec's image")
	flags.StringVar(&options.Namespace, "namespace", "", "the `name` of the objects' namespace, which a kubernetes source needs (default: kubectl's)")
	flags.StringArrayVar(&options.PullSecrets, "pull-secret", nil, "the `name` of a Secret with the registry's credentials")
	flags.StringVar(&options.Storage, "storage", "", "the `size` of each replica's volume, such as 50Gi (default: from the spec)")
	flags.StringVar(&options.ExtraMemory, "extra-memory", "", "a `size` to add to each replica's memory, for tables (default: 256Mi if the spec has any)")
	flags.StringVar(&options.CPU, "cpu", kube.DefaultCPU, "the `cores` that each replica requests")
	flags.StringVar(&options.CPULimit, "cpu-limit", "", "the most `cores` that a replica may use, for a quota on limits.cpu (default: no limit)")
	flags.StringVar(&options.ServiceAccount, "service-account", "", "the `name` of an existing service account (default: make one)")
	flags.StringArrayVar(&options.Annotations, "service-account-annotation", nil, "annotate the account that is made, as `key=value`, for IRSA or Workload Identity")
	flags.BoolVar(&options.MountToken, "mount-token", false, "give the pods the account's token for the Kubernetes API, even with no kubernetes source")
	flags.StringArrayVar(&options.Env, "env", nil, "set a variable that is no secret, as `NAME=value`")
	flags.StringArrayVar(&options.EnvFrom, "env-from", nil, "make a variable of each key of an `object`: secret/NAME or configmap/NAME")
	flags.StringArrayVar(&options.Mount, "mount", nil, "keep a `folder` on the replica's volume; or mount FOLDER=claim/NAME, secret/NAME or configmap/NAME; or the node's own, as FOLDER=host")
	cobra.CheckErr(cmd.MarkFlagRequired("image"))
	return specCommand(cmd, func(spec checked, _ []string) error {
		manifests, diags, err := kube.Manifests(spec.Spec, options)
		if err != nil {
			return err
		}
		// Standard output is for the manifests, unless errors mean that there are none.
		out := os.Stderr
		if diags.HasErrors() {
			out = os.Stdout
		}
		err = writeDiagnostics(diags, flags.Lookup("format").Value.String(), out)
		if err != nil {
			return err
		}
		if diags.HasErrors() {
			return errAtFault
		}
		_, err = fmt.Print(manifests)
		return err
	})
}
