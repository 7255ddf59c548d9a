package kubernetes

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLinesWaitOnlySoLongForTheirPodsDescription(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := &pods{byName: map[podName]*pod{}, missed: make(chan struct{}, 1)}
		static := all.get(parseFolder("shop_cart-0_local"))
		if all.describe(static) != nil {
			t.Error("a new pod's lines do not wait")
		}
		time.Sleep(patience + time.Second)
		if all.describe(static) != unknown {
			t.Error("they wait for ever")
		}
		all.update(metadata{
			Namespace: "shop", Name: "cart-0", UID: "mirror",
			Labels: map[string]string{"app": "cart"}, Annotations: map[string]string{"kubernetes.io/config.mirror": "local"},
		}, false)
		described := all.describe(static)
		if described.Labels["app"] != "cart" || described.Annotations != nil {
			t.Errorf("got %v, want the labels, and no annotations since the spec reads none", described)
		}
	})
}
