package tictactoe

// A position is a board as a bot sees it: as every run of cells that would
// win, and how far each side has got along each.
type position struct {
	board   []mark
	free    int
	length  int       // of a run
	runs    [][2]int8 // the marks in each, by side
	through [][]int32 // the runs through each cell
	weights []int64   // the worth of an unblocked run, by the marks in it

	worth   [2]int64 // of each side's unblocked runs
	threats [2]int   // each side's runs that lack one mark
	work    int
}

func side(m mark) int { return int(1-m) / 2 }

func newPosition(v view) *position {
	p := &position{
		board: make([]mark, len(v.Board)), free: len(v.Board), length: v.WinLength,
		through: make([][]int32, len(v.Board)), weights: make([]int64, v.WinLength+1),
	}
	for marks := 1; marks <= p.length; marks++ {
		p.weights[marks] = int64(marks) + 1<<15>>(3*(p.length-marks))
	}
	for cell := range v.Board {
		for _, d := range directions {
			endRow, endCol := cell/v.Size+d[0]*(p.length-1), cell%v.Size+d[1]*(p.length-1)
			if endRow >= v.Size || endCol < 0 || endCol >= v.Size {
				continue
			}
			for i := range p.length {
				at := cell + i*(d[0]*v.Size+d[1])
				p.through[at] = append(p.through[at], int32(len(p.runs)))
			}
			p.runs = append(p.runs, [2]int8{})
		}
	}
	for cell, m := range v.Board {
		if m != empty {
			p.place(cell, m)
		}
	}
	return p
}

func (p *position) place(cell int, m mark) {
	p.board[cell] = m
	p.count(cell, side(m), 1)
}

func (p *position) lift(cell int) {
	p.count(cell, side(p.board[cell]), -1)
	p.board[cell] = empty
}

func (p *position) count(cell, side, change int) {
	p.free -= change
	p.work += 4 * len(p.through[cell])
	for _, i := range p.through[cell] {
		p.tally(p.runs[i], -1)
		p.runs[i][side] += int8(change)
		p.tally(p.runs[i], 1)
	}
}

// tally adds a run to the totals, or with sign -1 takes it out.
func (p *position) tally(run [2]int8, sign int) {
	for side, marks := range run {
		if run[1-side] == 0 {
			p.worth[side] += int64(sign) * p.weights[marks]
			if int(marks) == p.length-1 {
				p.threats[side] += sign
			}
		}
	}
}

// promise is what an empty cell would build for me and spoil for the other
// side. A win outranks a block, and a block outranks all else.
func (p *position) promise(cell int, me mark) (value int64) {
	p.work += 1 + len(p.through[cell])
	for _, i := range p.through[cell] {
		mine, theirs := int(p.runs[i][side(me)]), int(p.runs[i][side(-me)])
		switch {
		case mine == p.length-1:
			return won
		case theirs == p.length-1:
			value += won >> 10
		case theirs == 0:
			value += 3 * p.weights[mine+1]
		case mine == 0:
			value += 2 * p.weights[theirs+1]
		}
	}
	return value
}
