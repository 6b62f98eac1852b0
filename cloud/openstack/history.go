package openstack

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// Nova has no list of failed actions, so each server costs a request.
const mostHistories = 200

// readHistory reads what tells why servers failed, once they have been listed.
func (p *pass) readHistory(ctx context.Context, queries []cloud.OpenStackQuery) {
	asked := false
	var first []string
	for _, query := range queries {
		asked, first = asked || query.History, append(first, query.HistoryOf...)
	}
	if !asked || p.target.Actions.Status != cloud.NotAsked {
		return
	}
	servers, err := source.DataOf(p.target.Servers)
	if err != nil {
		p.target.Actions = source.Unread[map[string]cloud.Action](err)
		return
	}
	urgency := func(s cloud.Server) int {
		return slices.Index([]bool{slices.Contains(first, s.ID) || slices.Contains(first, s.Name), s.Status == "ERROR", true}, true)
	}
	servers = slices.SortedStableFunc(slices.Values(servers), func(a, b cloud.Server) int {
		return cmp.Or(urgency(a)-urgency(b), strings.Compare(b.Updated, a.Updated))
	})
	servers = servers[:min(len(servers), mostHistories)]

	p.report("reading the servers' actions")
	p.target.Actions = source.SectionOf(p.readActions(ctx, servers))
	var images cloud.OpenStackQuery
	for _, s := range servers {
		if s.ImageID != "" && (s.Status == "ERROR" || p.target.Actions.Data[s.ID].Failed) {
			images.Images = append(images.Images, cloud.ImageByID(s.ImageID))
		}
	}
	p.readImages(ctx, []cloud.OpenStackQuery{images})
}

func (p *pass) readActions(ctx context.Context, servers []cloud.Server) (map[string]cloud.Action, error) {
	last := make([]cloud.Action, len(servers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for i, s := range servers {
		group.Go(func() (err error) {
			if last[i], err = p.readLastAction(ctx, s.ID); source.HasCode(err, http.StatusNotFound) {
				return nil // It has been deleted since it was listed.
			}
			return err
		})
	}
	err := group.Wait()
	actions := map[string]cloud.Action{}
	for i, s := range servers {
		actions[s.ID] = last[i]
	}
	return nilIfEmpty(actions), err
}

type action struct {
	Action, Message string
	RequestID       string `json:"request_id"`
	Started         string `json:"start_time"`
	Events          []struct{ Event, Result, Details string }
}

// Terraform goes on to attach and power a server whatever became of its resize,
// so these are passed over unless they failed.
var sideActions = []string{"attach_volume", "detach_volume", "attach_interface", "detach_interface", "start", "stop", "reboot", "lock", "unlock"}

func (p *pass) readLastAction(ctx context.Context, id string) (cloud.Action, error) {
	path := "servers/" + url.PathEscape(id) + "/os-instance-actions"
	newestFirst, err := get[[]action](ctx, p.own.nova, call{path: path, key: "instanceActions"})
	at := slices.IndexFunc(newestFirst, func(a action) bool { return a.Message != "" || !slices.Contains(sideActions, a.Action) })
	if err != nil || at < 0 {
		return cloud.Action{}, err
	}
	a := newestFirst[at]
	last := cloud.Action{Name: a.Action, RequestID: a.RequestID, Started: withZone(a.Started), Failed: a.Message != ""}
	if !last.Failed {
		return last, nil
	}
	// Members see the events from 2.51. Without them the action still stands.
	c := call{path: path + "/" + url.PathEscape(a.RequestID), key: "instanceAction", versions: []string{"2.84", "2.51", "2.1"}}
	shown, err := get[action](ctx, p.admin.nova, c)
	if err != nil && p.admin != p.own {
		shown, _ = get[action](ctx, p.own.nova, c)
	}
	for _, event := range shown.Events {
		if event.Result == "Error" {
			last.FailedSteps, last.Detail = append(last.FailedSteps, event.Event), cmp.Or(last.Detail, withoutTraceback(event.Details))
		}
	}
	return last, nil
}

// readDeletedServers uses the one filter that shows deleted servers to a member.
func (p *pass) readDeletedServers(ctx context.Context, since time.Time) ([]cloud.Server, error) {
	listed, err := list[server](ctx, p.own.nova, serverList.with("changes-since", since.UTC().Format(time.RFC3339)))
	listed = slices.DeleteFunc(listed, func(s server) bool { return s.Status != "DELETED" || s.Flavor == nil || p.isForeign(s.ProjectID) })
	return convertAll(listed, server.convert, func(s cloud.Server) string { return s.ID }), err
}

func (p *pass) readVolumeMessages(ctx context.Context) (map[string]cloud.VolumeMessage, error) {
	type message struct {
		Resource  string `json:"resource_uuid"`
		Text      string `json:"user_message"`
		Created   string `json:"created_at"`
		RequestID string `json:"request_id"`
	}
	listed, err := list[message](ctx, p.own.cinder, call{path: "messages", key: "messages", versions: []string{"3.5", "3.3"}})
	newest := map[string]cloud.VolumeMessage{}
	for _, m := range listed {
		if at := withZone(m.Created); m.Resource != "" && at > newest[m.Resource].At {
			newest[m.Resource] = cloud.VolumeMessage{Text: m.Text, At: at, RequestID: m.RequestID}
		}
	}
	return nilIfEmpty(newest), err
}
