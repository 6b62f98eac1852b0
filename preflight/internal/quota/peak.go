package quota

import (
	"math"

	"github.com/tffit/tffit/preflight/internal/order"
)

const endless = math.MaxInt64 / 4

// peak returns the highest use that any take can bring about. What has run at
// some moment is a set closed under "waits for", so this is the closure of
// maximum weight.
func (l *ledger) peak() int64 {
	if len(l.frees) == 0 {
		return l.used + l.sum(l.takes)
	}
	if gain := l.heaviestClosure(order.None); gain > 0 || l.used <= l.max {
		return l.used + gain
	}
	// Use starts over the limit, which harms only a take that meets it there.
	peak := int64(math.MinInt64)
	for _, take := range l.takes {
		if peak = max(peak, l.used+l.heaviestClosure(take)); peak > l.max {
			break
		}
	}
	return peak
}

// heaviestClosure weighs the best closure that holds the step, by a minimum cut.
func (l *ledger) heaviestClosure(holding order.Step) int64 {
	source, sink := l.graph.Len(), l.graph.Len()+1
	flow := network{edgesOf: make([][]int, sink+1)}
	matters := l.graph.Ancestors(l.takes...)
	for _, take := range l.takes {
		matters[take] = true
		flow.add(source, int(take), l.amounts[take])
	}
	if holding != order.None {
		flow.add(source, int(holding), endless)
	}
	for _, free := range l.frees {
		flow.add(int(free), sink, -l.amounts[free])
	}
	for step, needed := range matters {
		if needed {
			for _, first := range l.graph.Before(order.Step(step)) {
				flow.add(step, int(first), endless)
			}
		}
	}
	return l.sum(l.takes) - flow.maximum(source, sink)
}

// A network finds a maximum flow by Dinic's method. Edge i^1 is the reverse of i.
type network struct {
	edgesOf     [][]int
	to          []int
	room        []int64
	level, next []int
}

func (n *network) add(from, to int, capacity int64) {
	n.edgesOf[from], n.edgesOf[to] = append(n.edgesOf[from], len(n.to)), append(n.edgesOf[to], len(n.to)+1)
	n.to, n.room = append(n.to, to, from), append(n.room, capacity, 0)
}

func (n *network) maximum(source, sink int) (total int64) {
	for n.layer(source); n.level[sink] > 0; n.layer(source) {
		for pushed := n.push(source, sink, endless); pushed > 0; pushed = n.push(source, sink, endless) {
			total += pushed
		}
	}
	return total
}

func (n *network) layer(source int) {
	n.level, n.next = make([]int, len(n.edgesOf)), make([]int, len(n.edgesOf))
	n.level[source] = 1
	for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range n.edgesOf[queue[0]] {
			if to := n.to[edge]; n.room[edge] > 0 && n.level[to] == 0 {
				n.level[to], queue = n.level[queue[0]]+1, append(queue, to)
			}
		}
	}
}

func (n *network) push(node, sink int, most int64) int64 {
	if node == sink {
		return most
	}
	for ; n.next[node] < len(n.edgesOf[node]); n.next[node]++ {
		edge := n.edgesOf[node][n.next[node]]
		if n.room[edge] == 0 || n.level[n.to[edge]] != n.level[node]+1 {
			continue
		}
		if pushed := n.push(n.to[edge], sink, min(most, n.room[edge])); pushed > 0 {
			n.room[edge] -= pushed
			n.room[edge^1] += pushed
			return pushed
		}
	}
	return 0
}
