package readonly_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud/internal/readonly"
)

func TestLogHoldsNoSecret(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	var lines []string
	ctx := readonly.WithLog(t.Context(), func(line string) { lines = append(lines, line) })
	address := strings.Replace(server.URL, "://", "://ann:s3cret@", 1) + "/flavors?token=s3cret&s3cret#s3cret"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("X-Auth-Token", "s3cret")
	client := readonly.New(readonly.Options{})
	client.Allow(request.URL)
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if want := "GET " + server.URL + "/flavors?token=...: 404 in "; len(lines) != 1 || !strings.HasPrefix(lines[0], want) {
		t.Errorf("got %q, want %q", lines, want)
	}
}
