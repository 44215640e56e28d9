project: moon
tracking_system: file-system
story_location: _bmad-output/implementation-artifacts

development_status:
  epic-1: backlog
  1-1-find-the-phase: backlog
  1-2-name-the-phase: backlog
  1-3-draw-the-moon: backlog
  1-4-next-full-moon: backlog
  1-5-print-the-almanac: backlog
  epic-1-retrospective: optional
