#pragma once

#include <string>
#include <utility>
#include <vector>

namespace windrow {

/// libpq's keywords and their values. Of two with the same keyword, the later counts.
using PostgresParameters = std::vector<std::pair<std::string, std::string>>;

/// Returns the further parameters that make libpq check the certificate of a server on another
/// machine. By itself it would give the password to whoever answers. There are none if the user has
/// chosen an `sslmode` or a service. The first of `given` is `dbname`, with the URL of the hosts.
PostgresParameters tls_defaults_for(const PostgresParameters& given);

}  // namespace windrow
