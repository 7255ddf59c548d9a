package vpcflow_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/vpcflow"
)

func TestHeadersAndSpacing(t *testing.T) {
	formattest.Expect(t, vpcflow.Format{}, "\ufeffflow-direction bytes\r\ningress 5\r\n\r\negress   - \r\nbytes new-column\n1 x\n1\n",
		`2 {"flow_direction":"ingress","bytes":5}`, `4 {"flow_direction":"egress"}`, `6 {"bytes":1,"new_column":"x"}`, "7 rejected")
}
