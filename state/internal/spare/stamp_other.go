//go:build !unix

package spare

import "errors"

func stampAt(string) (stamp, error) { return stamp{}, errors.ErrUnsupported }

func onOneDevice(string, string) bool { return false }
