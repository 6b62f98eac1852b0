// Package cloudtest lets tests do without a cloud, and spoils what one answers.
//
// # Faults
//
// A [Matrix] stands in front of the healthy replies of any cloud. It checks
// some plans once to learn which requests that takes, and then once more for
// each fault in each request:
//
//	matrix := &cloudtest.Matrix{Healthy: replies, Empty: cloudtest.EmptyJSON, Link: nextPageToken}
//	server := httptest.NewServer(matrix) // Or NewTLSServer.
//	defer server.Close()
//	// Point the plans or the environment at server.URL. Each plan's name starts
//	// with its true verdict: "pass: a server", "fail: the quota".
//	matrix.Run(t, plans, func() cloud.Source { return &gce.Source{} })
//
// The test fails if a fault gives a plan a pass or a fail that is not its true
// verdict, if reading outlasts its deadline or never ends, if a request reaches
// a stranger, or if a passing fault that strikes once changes any verdict. An
// error from the source is no verdict, so a lasting fault may cause one.
//
// Trials run at once behind the one address, since retries mostly sleep. They
// are told apart by their connections, so every source must have its own, speak
// HTTP/1, and send its requests under the context that Read was given.
//
// # OpenStack
//
// A [Server] replays an OpenStack cloud. It stands for every service, each under
// the path of its type, such as /compute. It knows the users of the lab, and
// any request can be intercepted.
package cloudtest
