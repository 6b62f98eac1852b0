package aws

import (
	"fmt"
	"net/http/httptest"
	"testing"
)

// No request is sent: the test only asks which proxy one would take.
func TestProxyArguments(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		t.Setenv(name, "")
	}
	const plain, secure, direct = "http://plain.test", "http://secure.test", "<nil>"
	for _, c := range []struct {
		args arguments
		want string
	}{
		{arguments{}, direct},
		{arguments{"http_proxy": plain}, plain},
		{arguments{"http_proxy": plain, "https_proxy": secure}, secure},
		{arguments{"https_proxy": secure, "no_proxy": "other.test, .cloud.test:443"}, direct},
		{arguments{"https_proxy": secure, "no_proxy": "other.test"}, secure},
	} {
		client, err := newHTTPClient(c.args)
		if err != nil {
			t.Fatal(err)
		}
		proxy, err := client.GetTransport().Proxy(httptest.NewRequest("POST", "https://ec2.cloud.test/", nil))
		if err != nil || fmt.Sprint(proxy) != c.want {
			t.Errorf("with %v: got %v, %v", c.args, proxy, err)
		}
	}
}
