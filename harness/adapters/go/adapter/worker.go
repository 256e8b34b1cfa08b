package main

import (
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	tf "github.com/wamuir/graft/tensorflow"
)

const maxReplies = 1000

var collecting atomic.Bool

func init() {
	runtime.LockOSThread() // so that onOwnThread never gets the thread that answers other requests
	maps.Copy(verbs, verbTable{
		"worker.hello":  hello,
		"worker.repeat": repeat,
		"worker.time":   timeScript,
		"worker.reset": func(o *objects, _ *call) any {
			collecting.Store(false)
			*o = slices.Delete(*o, 2, len(*o))
			return collect(o, nil) // a finalizer that crashes does so in its own case
		},
		"worker.switch_thread": func(*objects, *call) any { return nil }, // main sees to it
		"worker.collect":       collect,
		"worker.give_up":       giveUp,
		"worker.forget":        func(o *objects, c *call) any { (*o)[c.Number] = nil; return nil },
	})
}

func hello(_ *objects, c *call) any {
	if c.Setup.Plugin != "" {
		panic(unsupported("graft cannot load a plugin")) // so the harness does
	}
	build, _ := debug.ReadBuildInfo()
	graft := slices.IndexFunc(build.Deps, func(m *debug.Module) bool { return m.Path == "github.com/wamuir/graft" })
	return map[string]any{
		"protocol":        1,
		"binding":         "graft",
		"version":         strings.TrimPrefix(build.Deps[graft].Version, "v"),
		"library_version": tf.Version(),
		"pid":             os.Getpid(),
		"capabilities": []string{
			"tensors", "handles", "graph", "ops", "wrappers", "introspection", "getters", "import", "gradients",
			"saved-model", "model-contents", "partial-runs", "large", "memory", "threads", "hand-over", "timing",
		},
	}
}

// Finalizers run in batches, in no order within one, so only a second marker is sure to be last.
func collect(*objects, *call) any {
	runtime.GC()
	for range 2 {
		finalized := make(chan struct{})
		runtime.SetFinalizer(new(*int), func(**int) { close(finalized) })
		runtime.GC()
		<-finalized
	}
	return nil
}

func giveUp(o *objects, c *call) any {
	for _, number := range c.Numbers {
		(*o)[number] = temporary{get[any](o, number)}
	}
	if !collecting.Swap(true) {
		go func() {
			for collecting.Load() {
				runtime.GC()
			}
		}()
	}
	return nil
}

// onOwnThread returns when the thread has ended, as it does if its goroutine leaves it locked.
func onOwnThread(work func()) {
	done := make(chan int)
	go func() {
		runtime.LockOSThread()
		work()
		done <- syscall.Gettid()
	}()
	for thread := <-done; syscall.Tgkill(os.Getpid(), thread, 0) == nil; {
		time.Sleep(50 * time.Microsecond)
	}
}

func repeat(o *objects, c *call) any {
	type gist struct {
		id            int
		result, fault string
		refused       bool
		unsupported   unsupported
	}
	var (
		distinct = map[gist]reply{}
		lock     sync.Mutex
		playing  sync.WaitGroup
		start    = make(chan struct{})
	)
	play := func() {
		defer playing.Done()
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		<-start
		for range c.Rounds {
			own := slices.Clone((*o)[:c.Objects])
			for _, request := range c.Script {
				r := own.answer(request)
				lock.Lock()
				if len(distinct) < maxReplies {
					distinct[gist{r.ID, string(r.Result), r.Fault, r.Error != nil, r.Unsupported}] = r
				}
				lock.Unlock()
				if c.Collect {
					collect(o, nil)
				}
			}
		}
	}
	playing.Add(c.Threads)
	for range c.Threads {
		go play()
	}
	close(start)
	playing.Wait()
	return slices.AppendSeq([]reply{}, maps.Values(distinct))
}

func timeScript(o *objects, c *call) any {
	steps, own := each(c.Script, decode), objects{}
	start := time.Now()
	for range c.Rounds {
		clear(own)
		own = append(own[:0], (*o)[:c.Objects]...)
		for _, step := range steps {
			step.verb(&own, step)
		}
	}
	return time.Since(start).Seconds()
}
