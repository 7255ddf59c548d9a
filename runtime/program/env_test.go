package program

import "testing"

func TestOneErrorNamesEachMissingVariableOnceAndNoSecret(t *testing.T) {
	t.Setenv("TEST_HOST", "")
	t.Setenv("TEST_TOKEN", "")
	t.Setenv("TEST_TOKEN_FILE", "a-token-in-the-wrong-variable")
	var env Env
	env.Get("TEST_HOST")
	env.Get("TEST_HOST")
	env.Secret("TEST_TOKEN")
	const want = "the environment is incomplete: TEST_HOST is not set; the file that TEST_TOKEN_FILE names is empty or cannot be read"
	err := env.err()
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
