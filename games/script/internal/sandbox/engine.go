package sandbox

import (
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"modernc.org/quickjs"
)

// maxConsole is how many of a call's last console lines are kept.
const maxConsole = 200

// hostLine is the line at which our own JavaScript begins. The engine gives all
// code one file name, so only the line tells a script's frames from ours.
const hostLine = 1<<20 + 100

// epilogue hands a module's exports to the driver. The module imports itself,
// by the name that the engine gives it.
const epilogue = "\n;import * as parlor$exports from \"<eval>\"; parlor$loaded(parlor$exports);"

var (
	//go:embed driver.js
	driverSource string
	//go:embed date.js
	dateSource string
)

// host is the bytecode of our own JavaScript.
type host struct{ driver, date []byte }

var compiledHost = sync.OnceValues(func() (*host, error) {
	driver, driverErr := compileHost(driverSource)
	date, dateErr := compileHost(dateSource)
	return &host{driver, date}, errors.Join(driverErr, dateErr)
})

// compileHost turns one of our modules into a script whose value is its default export.
func compileHost(module string) ([]byte, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	body := strings.Replace(module, "\nexport default ", "\nreturn ", 1)
	script := strings.Repeat("\n", hostLine) + `(() => {"use strict";` + body + "})()"
	code, err := vm.Compile(script, quickjs.EvalGlobal)
	return code, errors.Join(err, vm.Close())
}

// An engine is one QuickJS context, used once. Only interrupt, choke and stop
// may be called from other goroutines.
type engine struct {
	host        *host
	vm          *quickjs.VM
	keepConsole bool
	checking    bool
	console     []string

	mu        sync.Mutex // keeps vm open while another goroutine uses it
	stoppable bool
}

// with opens the context, does work and closes it.
func (e *engine) with(work func(*engine) (string, error)) (text string, err error) {
	// The engine is translated C. A fault in it must cost a call, not the process.
	debug.SetPanicOnFault(true)
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the JavaScript engine failed: %v", p)
		}
	}()
	vm, err := quickjs.NewVM()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, vm.Close()) }()
	defer e.setStoppable(false)
	vm.SetMemoryLimit(maxMemory)
	vm.SetMaxStackSize(maxStack)
	e.vm = vm
	return work(e)
}

func (e *engine) setStoppable(stoppable bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stoppable = stoppable
}

// interrupt asks the script to stop. The engine looks for that once in 10,000
// calls and loop turns, and never while a built-in walks an array.
func (e *engine) interrupt() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stoppable {
		e.vm.Interrupt()
	}
}

// choke takes away the script's stack, which the engine does check at every
// call and, as driver.js arranges, at every hole in an array. That is one word
// which the engine only reads, so it can be set while the script runs.
func (e *engine) choke() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stoppable {
		e.vm.SetMaxStackSize(1)
	}
}

// stop interrupts until the work is done. Once is not enough: each entry into
// JavaScript forgets an earlier interrupt.
func (e *engine) stop(done <-chan result) {
	for {
		e.interrupt()
		e.choke()
		select {
		case <-done:
			return
		case <-time.After(tick):
		}
	}
}

// compile returns the bytecode of source, having seen it run to its end.
func (e *engine) compile(source string) (string, error) {
	driver, err := e.prepare(source, [32]byte{})
	if err != nil {
		return "", err
	}
	defer driver.Free()

	// The engine waits for a module's bytecode to finish, for ever if need be.
	// Source is not waited for, so this trial finds an await or a loop. The top
	// level is deterministic: what passes now always will.
	e.setStoppable(true)
	loading, err := e.vm.EvalValue(source+epilogue, quickjs.EvalModule)
	if err != nil {
		return "", err
	}
	defer loading.Free()
	loaded, err := driver.Call(quickjs.UndefinedValue, "loaded")
	if err != nil {
		return "", err
	}
	if loaded != "true" {
		return "", e.whyNot(loading)
	}
	code, err := e.vm.Compile(source+epilogue, quickjs.EvalModule)
	return string(code), err
}

var (
	errNoImports = errors.New("the rules are one file and cannot import another")
	errAwait     = errors.New("the rules cannot use await at the top level")
)

// parse checks the syntax of source alone, so that the epilogue is not blamed
// for an unclosed brace.
func (e *engine) parse(source string) (string, error) {
	e.vm.SetModuleLoader(func(*quickjs.VM, string) (string, error) { return "", errNoImports }, nil)
	_, err := e.vm.Compile(source, quickjs.EvalModule)
	return "", err
}

// whyNot explains the promise of a module that did not reach its last line.
func (e *engine) whyNot(loading quickjs.Value) error {
	why := errAwait
	next, err := loading.Then(func(quickjs.Value) {}, func(thrown quickjs.Value) { why = quickjs.ErrorFromValue(thrown) })
	if err != nil {
		return err
	}
	defer next.Free()
	if _, err := e.vm.ExecutePendingJobs(); err != nil {
		return err
	}
	return why
}

func (e *engine) call(p *Program, c Call) (string, error) {
	driver, err := e.prepare(p.source, c.Seed)
	if err != nil {
		return "", err
	}
	defer driver.Free()
	if _, err := e.vm.EvalBytecode(p.code); err != nil {
		return "", err
	}
	// Not before: a module stopped as it loads may never settle, and is waited for.
	e.setStoppable(true)
	args := []any{c.Op}
	for _, arg := range c.Args {
		args = append(args, arg)
	}
	answer, err := driver.Call(quickjs.UndefinedValue, args...)
	text, _ := answer.(string)
	return text, err
}

// prepare makes the context deterministic, and returns the driver's function.
func (e *engine) prepare(source string, seed [32]byte) (quickjs.Value, error) {
	random := rand.New(rand.NewChaCha8(seed))
	err := e.vm.RegisterHostFunc("parlor$random", func([]any) (any, error) { return random.Float64(), nil })
	if err == nil && e.keepConsole {
		err = e.vm.RegisterHostFunc("parlor$print", e.print)
	}
	if err == nil && e.checking {
		_, err = e.vm.Eval("globalThis.parlor$checking = true", quickjs.EvalGlobal)
	}
	// Most games never look at a date, and are spared the cost of taming it.
	if err == nil && strings.Contains(source, "Date") {
		_, err = e.vm.EvalBytecode(e.host.date)
	}
	if err != nil {
		return quickjs.Value{}, err
	}
	return e.vm.EvalBytecodeValue(e.host.driver)
}

func (e *engine) print(args []any) (any, error) {
	e.console = append(e.console[max(0, len(e.console)+1-maxConsole):], shorten(fmt.Sprint(args...)))
	return nil, nil
}
