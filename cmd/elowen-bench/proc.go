package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// clockTick is the unit of the times in /proc, whatever the kernel's own rate.
const clockTick = 10 * time.Millisecond

type process struct {
	pid, parent int
	// cpu includes the children that have exited.
	cpu time.Duration
}

func readProcess(pid int) (process, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return process{}, err
	}
	return parseStat(pid, string(stat))
}

func parseStat(pid int, stat string) (process, error) {
	// Counted from after the command's name, which can hold spaces and brackets.
	const parent, firstTime, lastTime = 1, 11, 14
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= lastTime {
		return process{}, fmt.Errorf("the status of process %d is cut short: %q", pid, stat)
	}
	p := process{pid: pid}
	var user, system, childUser, childSystem time.Duration
	_, err := fmt.Sscan(fields[parent]+" "+strings.Join(fields[firstTime:lastTime+1], " "), &p.parent, &user, &system, &childUser, &childSystem)
	p.cpu = (user + system + childUser + childSystem) * clockTick
	return p, err
}

// command is empty for a process that has ended.
func (p process) command() string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.pid))
	return strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))
}

// link is empty if it cannot be read.
func (p process) link(name string) string {
	target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", p.pid, name))
	return target
}

func exists(pid int) bool {
	_, err := readProcess(pid)
	return err == nil
}

func processes() (all []process, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			// One that cannot be read has just exited.
			if p, err := readProcess(pid); err == nil {
				all = append(all, p)
			}
		}
	}
	return all, err
}

// family is a process and then its living children.
func family(pid int) ([]process, error) {
	head, err := readProcess(pid)
	if err != nil {
		return nil, err
	}
	all, err := processes()
	return append([]process{head}, slices.DeleteFunc(all, func(p process) bool { return p.parent != pid })...), err
}

func familyCPU(pid int) (total time.Duration, err error) {
	members, err := family(pid)
	for _, p := range members {
		total += p.cpu
	}
	return total, err
}

func familyMemory(pid int) (total int64, err error) {
	members, err := family(pid)
	for _, p := range members {
		bytes, err := proportionalMemory(p.pid)
		if err != nil && exists(p.pid) {
			return 0, err
		}
		total += bytes
	}
	return total, err
}

// proportionalMemory falls back to the resident size, which is never smaller,
// because the daemon hides its memory map from all but root.
func proportionalMemory(pid int) (int64, error) {
	bytes, err := readBytes(fmt.Sprintf("/proc/%d/smaps_rollup", pid), "Pss")
	if os.IsPermission(err) {
		return readBytes(fmt.Sprintf("/proc/%d/status", pid), "VmRSS")
	}
	return bytes, err
}

func peakMemory(pid int) (int64, error) {
	return readBytes(fmt.Sprintf("/proc/%d/status", pid), "VmHWM")
}

func readBytes(path, name string) (int64, error) {
	value, err := readField(path, name)
	if err != nil {
		return 0, err
	}
	kibibytes, err := strconv.ParseInt(strings.TrimSuffix(value, " kB"), 10, 64)
	return kibibytes << 10, err
}

// readField finds the first "name: value" line of a file.
func readField(path, name string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}

func describeHardware() string {
	description := fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if model, err := readField("/proc/cpuinfo", "model name"); err == nil {
		description += " of " + model
	}
	if memory, err := readBytes("/proc/meminfo", "MemTotal"); err == nil {
		description += fmt.Sprintf(", %.0f GiB", mebibytes(memory)/1024)
	}
	return description
}
