// libcrosstrace: reads traces from any machine.
#pragma once
