package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/internal/httpclient"
	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// accountFolder is where the kubelet puts a pod's credentials, and renews its token.
const accountFolder = "/var/run/secrets/kubernetes.io/serviceaccount"

// client asks the API server about the pods of one node.
type client struct {
	http  *http.Client
	pods  *url.URL
	token secret.Secret
	node  string
}

// object is a pod, as far as it is read.
type object struct {
	Metadata metadata `json:"metadata"`
}

type metadata struct {
	Namespace       string            `json:"namespace"`
	Name            string            `json:"name"`
	UID             string            `json:"uid"`
	ResourceVersion string            `json:"resourceVersion"`
	Labels          map[string]string `json:"labels"`
	Annotations     map[string]string `json:"annotations"`
}

// podName gives the name of the pod's folder. For a static pod, the folder has the kubelet's own UID, which the API
// server's mirror pod has in an annotation.
func (m metadata) podName() podName {
	return podName{Namespace: m.Namespace, Pod: m.Name, UID: cmp.Or(m.Annotations["kubernetes.io/config.mirror"], m.UID)}
}

// refusal is the Status object with which the API server answers a failed request.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("the API server answers %d %s: %.300s", r.Code, http.StatusText(r.Code), r.Message)
	if r.Code == http.StatusForbidden {
		text += ": bind the account to a ClusterRole that may list and watch pods, as the manifests of pipec k8s do"
	}
	return text
}

// newClient returns a client for an API server. If api is nil, that is the server of the cluster that the program runs
// in.
func newClient(api *setting.KubernetesAPI, node string) (*client, error) {
	var err error
	if api == nil {
		api, err = inCluster()
	}
	if err != nil {
		return nil, err
	}
	base, err := url.Parse(api.URL)
	if err != nil || base.Host == "" || base.Scheme != "https" && base.Scheme != "http" {
		return nil, errors.New("api.url must be an address such as https://10.0.0.1:6443")
	}
	credentials, err := api.TLS.Open()
	if err != nil {
		return nil, err
	}
	web := httpclient.New(credentials.ForHost(base.Hostname()), 0)
	return &client{http: web, pods: base.JoinPath("api/v1/pods"), token: api.Token, node: node}, nil
}

func inCluster() (*setting.KubernetesAPI, error) {
	host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
	if host == "" || port == "" {
		return nil, errors.New("KUBERNETES_SERVICE_HOST or _PORT is not set, so this is no pod: outside a cluster, give the source api: {url: …}")
	}
	token, err := secret.FromFile("the service account's token", filepath.Join(accountFolder, "token"))
	if err != nil {
		return nil, fmt.Errorf("%w: the pod needs automountServiceAccountToken: true", err)
	}
	authority := &setting.TLS{CA: filepath.Join(accountFolder, "ca.crt")}
	return &setting.KubernetesAPI{URL: "https://" + net.JoinHostPort(host, port), Token: token, TLS: authority}, nil
}

// get asks for the node's pods as a kind that has only their metadata, and gives the body of the answer to read.
func (c *client) get(ctx context.Context, kind string, query url.Values, timeout time.Duration, read func(*json.Decoder) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	query.Set("fieldSelector", "spec.nodeName="+c.node)
	address := *c.pods
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json;as="+kind+";g=meta.k8s.io;v=v1, application/json")
	request.Header.Set("User-Agent", "pipec")
	token := strings.TrimSpace(c.token.Reveal())
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return read(json.NewDecoder(response.Body))
	}
	var refused refusal
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&refused) // a proxy's answer is no JSON, and its status will do
	refused.Code = response.StatusCode
	return &refused
}
