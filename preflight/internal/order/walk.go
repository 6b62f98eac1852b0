package order

import "container/heap"

// A Walk runs through a graph in one order. It hands out the steps that have a
// rank, lowest first among those that are ready, and passes over the others. A
// step that is never reported Done has failed, and what waits for it is skipped.
type Walk struct {
	graph   *Graph
	waiting []int32
	ready   queue
	passing []Step
}

// Unranked is the rank of a step that a walk passes over.
const Unranked = -1

// Walk starts a walk with a rank for each step.
func (g *Graph) Walk(ranks []float64) *Walk {
	w := &Walk{graph: g, waiting: make([]int32, g.Len()), ready: queue{ranks: ranks}}
	for step, before := range g.before {
		if w.waiting[step] = int32(len(before)); len(before) == 0 {
			w.reach(Step(step))
		}
	}
	w.passOver()
	return w
}

// Next returns the next step, or None if none is ready.
func (w *Walk) Next() Step {
	if len(w.ready.steps) == 0 {
		return None
	}
	step := w.ready.steps[0]
	heap.Pop(&w.ready)
	return step
}

// Done reports that a step from Next succeeded.
func (w *Walk) Done(step Step) {
	w.passing = append(w.passing, step)
	w.passOver()
}

func (w *Walk) reach(step Step) {
	if w.ready.ranks[step] == Unranked {
		w.passing = append(w.passing, step)
		return
	}
	w.ready.steps = append(w.ready.steps, step)
	heap.Fix(&w.ready, len(w.ready.steps)-1)
}

func (w *Walk) passOver() {
	for len(w.passing) > 0 {
		step := w.passing[len(w.passing)-1]
		w.passing = w.passing[:len(w.passing)-1]
		for _, next := range w.graph.after[step] {
			if w.waiting[next]--; w.waiting[next] == 0 {
				w.reach(next)
			}
		}
	}
}

// Ranks returns a slice for Walk in which every step is Unranked.
func (g *Graph) Ranks() []float64 {
	ranks := make([]float64, g.Len())
	for i := range ranks {
		ranks[i] = Unranked
	}
	return ranks
}

// A queue is a heap whose steps never pass through an interface, which would
// allocate on every move of a replay.
type queue struct {
	steps []Step
	ranks []float64
}

func (q *queue) Len() int      { return len(q.steps) }
func (q *queue) Swap(i, j int) { q.steps[i], q.steps[j] = q.steps[j], q.steps[i] }
func (q *queue) Push(step any) { q.steps = append(q.steps, step.(Step)) }

func (q *queue) Less(i, j int) bool {
	a, b := q.steps[i], q.steps[j]
	return q.ranks[a] < q.ranks[b] || q.ranks[a] == q.ranks[b] && a < b
}

func (q *queue) Pop() any {
	q.steps = q.steps[:len(q.steps)-1]
	return nil
}
