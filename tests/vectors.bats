#!/usr/bin/env bats
load support/common

@test "each vector path of this machine finds what a loop over the bytes finds" {
	vectors
}
