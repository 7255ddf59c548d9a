package mskiam_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipec-dev/pipec/runtime/kafkalogin/mskiam"
	"github.com/pipec-dev/pipec/runtime/setting"
)

func TestKeysAreRenewedShortlyBeforeTheyExpire(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
	write("config", "[default]\ncredential_process = cat "+filepath.Join(dir, "keys")+"\n")
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(dir, "none"))
	t.Setenv("AWS_PROFILE", "default")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", "")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	login := mskiam.Complete(&setting.SASL{})
	for _, step := range []struct {
		offered string
		life    time.Duration
		want    string
	}{{"first", time.Minute, "first"}, {"second", time.Hour, "second"}, {"third", time.Hour, "second"}} {
		write("keys", fmt.Sprintf(`{"Version":1,"AccessKeyId":%q,"SecretAccessKey":"s","SessionToken":"t","Expiration":%q}`,
			step.offered, time.Now().Add(step.life).Format(time.RFC3339)))
		keys, err := login.FetchAWSKeys(t.Context())
		if err != nil || keys.ID != step.want || keys.Secret.Reveal() != "s" || keys.SessionToken.Reveal() != "t" {
			t.Errorf("with %s on offer: got %s, %v; want %s", step.offered, keys.ID, err, step.want)
		}
	}
}

func TestKeysFollowTheProfilesFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", path)
	t.Setenv("AWS_CONFIG_FILE", path+".none")
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", "")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	profile := func(id string) string {
		return "[default]\naws_access_key_id = " + id + "\naws_secret_access_key = s\n"
	}
	synctest.Test(t, func(t *testing.T) {
		login := mskiam.Complete(&setting.SASL{})
		for _, step := range []struct{ file, want string }{
			{profile("first"), "first"},
			{profile("second"), "second"},
			{"", "second"}, // a rewrite that is half done
			{profile("third"), "third"},
		} {
			err := os.WriteFile(path, []byte(step.file), 0o600)
			if err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Minute)
			keys, err := login.FetchAWSKeys(t.Context())
			if err != nil || keys.ID != step.want {
				t.Errorf("with the file %q: got %s, %v; want %s", step.file, keys.ID, err, step.want)
			}
		}
	})
}
